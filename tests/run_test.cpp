// What "joulecast run" predicts, writes and refuses.
#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <boost/test/unit_test.hpp>
#include <regex>
#include <sstream>

#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"
#include "tests/support/users_programs.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

struct Fixture : PaperPlatform {
  [[nodiscard]] Output start(const std::string& options, const std::string& command) const {
    return run(
        fmt::format("timeout 200 joulecast run --platform {} -o out.json {} -- {}", platform_file, options, command));
  }

  /// The JSON file of a run in which only the BLAS, messages and sleep take time, with what the program printed.
  [[nodiscard]] Json predict(const std::string& options, const std::string& command) const {
    const Output output = start((options.contains("--host-ratio") ? "" : "--host-ratio 0 ") + options, command);
    BOOST_REQUIRE_MESSAGE(output.status == 0, output.err);
    Json result = Json::parse(read("out.json"));
    result["printed"] = output.out;
    return result;
  }

  void change_platform(const std::string& values) {
    write(platform_file = "changed.yaml", "base: paper.yaml\n" + values);
  }

  std::string platform_file = "paper.yaml";
};

struct WithCases : Fixture {
  WithCases() { build_program(*this, "mpicc", "cases.c", "cases"); }
};

struct WithBlas : Fixture {
  WithBlas() { build_program(*this, "mpicc", "blas.c", "blas", "-l:libblas.so.3"); }
};

/// Whether the text has a line like this one, in which "..." stands for anything, and spaces for any number of them.
bool has_line(const std::string& text, const std::string& line) {
  std::string pattern = std::regex_replace(line, std::regex(R"([.+*?()\[\]{}|^$\\])"), R"(\$&)");
  boost::replace_all(pattern, R"(\.\.\.)", R"(\S+)");
  boost::replace_all(pattern, " ", " +");
  return std::regex_search(text, std::regex("(^|\n) *" + pattern + "\n"));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(run_test)

BOOST_FIXTURE_TEST_CASE(the_walk_through_does_what_it_says, Sandbox) {
  std::filesystem::create_directory_symlink(JOULECAST_SOURCE "/docs", path("docs"));
  const std::string page = read("docs/programs.md");
  const std::size_t start = page.find("## A walk-through");
  std::istringstream lines(page.substr(start, page.find("\n## ", start) - start));
  std::string printed;
  int checked = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("    $ ")) {
      printed = must_run(line.substr(6) + " 2>&1").out;
    } else if (line.starts_with("    ")) {
      BOOST_TEST(has_line(printed, line.substr(4)), line << "\nis not in\n" << printed);
      ++checked;
    }
  }
  BOOST_TEST(checked == 9);
}

BOOST_FIXTURE_TEST_CASE(a_product_is_priced_by_the_model_whether_or_not_it_is_done, WithBlas) {
  // 100 x 12 Mflop at 10 Gflop/s. One socket draws 40 + 5 W and the other 30 W, and their memories 10 W each.
  const double time = 0.12;
  const double flops = 1.2e9;
  const double bytes = 100 * 8 * (300 * 100 + 100 * 200 + 2 * 300 * 200);
  for (const std::string options : {"", "--skip-blas"}) {
    for (const char* routine : {"dgemm", "cblas_dgemm"}) {
      const Json result = predict("--ranks 1 " + options, fmt::format("./blas {} 100", routine));
      BOOST_TEST(result["printed"] == (options.empty() ? "200\n" : "0\n"));
      BOOST_TEST(number(result, "time_s") == time, tolerance(1e-5));
      BOOST_TEST(number(result, "package_j") == 75 * time + 1e-9 * flops + 0.5e-9 * bytes, tolerance(1e-5));
      BOOST_TEST(number(result, "dram_j") == 20 * time + 1e-9 * bytes, tolerance(1e-5));
      BOOST_TEST(number(result, "blas_share") == 1, tolerance(1e-5));
      BOOST_TEST(number(result, "gpu_j") == 0);
    }
  }
  change_platform("programs: {blas_speedup: 1.5}\n");
  BOOST_TEST(number(predict("--ranks 1", "./blas dgemm 100"), "time_s") == time / 1.5, tolerance(1e-5));
}

BOOST_FIXTURE_TEST_CASE(routines_of_each_calling_convention_give_their_results_and_flops, WithBlas) {
  for (const auto& [routine, printed, flops] : {std::tuple("cblas_dtrsm", "3\n", 300 * 200 * 200),
                                                {"zgemv", "400\n", 8 * 300 * 200},
                                                {"zdotu", "600\n", 8 * 300},
                                                {"cblas_sdot", "1000\n", 2 * 1000}}) {
    const Json result = predict("--ranks 1", std::string("./blas ") + routine);
    BOOST_TEST(result["printed"] == printed);
    BOOST_TEST(number(result, "flops") == flops);
  }
}

BOOST_FIXTURE_TEST_CASE(a_row_of_a_matrix_moves_a_cache_line_for_each_entry, WithBlas) {
  // Two vectors of 300 entries are read and written 1,000 times, at 10 GB/s.
  for (const auto& [routine, bytes] : {std::pair("columns", 8), {"rows", 64}}) {
    BOOST_TEST(number(predict("--ranks 1", fmt::format("./blas {} 1000", routine)), "time_s") == 1200e3 * bytes / 10e9,
               tolerance(1e-3));
  }
}

BOOST_FIXTURE_TEST_CASE(a_cap_and_a_clock_slow_it, WithBlas) {
  const std::string command = "./blas dgemm 2000";
  const Json plain = predict("--ranks 4 --skip-blas", command);
  const Json slow = predict("--ranks 4 --skip-blas --frequency 1GHz", command);
  const Json capped = predict("--ranks 4 --skip-blas --power-cap 70W", command);
  BOOST_TEST(number(slow, "time_s") == 2 * number(plain, "time_s"), tolerance(1e-4));
  BOOST_TEST(number(plain["by_socket"][0], "package_j") / number(plain, "time_s") > 100);
  BOOST_TEST(number(capped["by_socket"][0], "package_j") / number(capped, "time_s") == 70, tolerance(0.01));
  BOOST_TEST(number(capped, "time_s") > 1.2 * number(plain, "time_s"));
}

BOOST_FIXTURE_TEST_CASE(parts_sum_to_their_totals, WithCases) {
  const Json result = predict("--ranks 5 --placement 1+2 --host-ratio 1", "./cases late test");
  double shares = 0;
  for (const char* kind : {"blas", "host_timed", "mpi", "sleep", "ended", "noise"})
    shares += number(result, fmt::format("{}_share", kind).c_str());
  BOOST_TEST(shares == 1, tolerance(1e-4));
  BOOST_TEST(number(result, "sleep_share") == 0.2, tolerance(0.02));
  BOOST_TEST(result["calls"][0]["call"] == "MPI_Test");
  BOOST_TEST(number(result["calls"][0], "time_s") == 2.0 / 5, tolerance(0.02));
  for (const char* table : {"by_node", "by_socket"}) {
    double energy = 0;
    for (const Json& part : result[table]) energy += number(part, "energy_j");
    BOOST_TEST(energy == number(result, "energy_j"), tolerance(1e-9));
  }
  // Four sockets with ranks, five ranks, and four memories.
  BOOST_TEST(number(result, "mean_power_w") == 4 * 40 + 5 * 5 + 4 * 10, tolerance(1e-3));
  for (const char* file : {"results.csv", "calls.csv", "nodes.csv", "sockets.csv", "report.html"})
    BOOST_TEST(!read(std::string("results/cases-on-paper/") + file).empty());
}

BOOST_FIXTURE_TEST_CASE(other_computation_is_timed_and_scaled, WithCases) {
  const auto time = [&](const char* ratio) {
    return number(predict(std::string("--ranks 1 --host-ratio ") + ratio, "./cases compute"), "time_s");
  };
  BOOST_TEST(time("0") < 1e-6);
  // Twenty million turns take from 2 ms to 0.5 s on any processor.
  const double scaled = time("1000");
  BOOST_TEST((scaled > 2 && scaled < 500), scaled);
  const auto measured_ratio = [&] {
    BOOST_REQUIRE(start("--ranks 1", "./cases compute").status == 0);
    return number(Json::parse(read("out.json")), "host_ratio");
  };
  const double usual = measured_ratio();
  change_platform("programs: {plain_speedup: 0.05}\n");
  BOOST_TEST(measured_ratio() > 5 * usual);
}

BOOST_FIXTURE_TEST_CASE(messages_take_the_time_of_their_links, WithCases) {
  change_platform(
      "network: {latency: 10 us, bulk_latency: 10 us, bandwidth: 1 GB/s}\nwithin_socket: {latency: 2 us}\n"
      "message_overhead: 1 ms\n");
  // MPI_Init takes a barrier.
  BOOST_TEST(number(predict("--ranks 2 --placement 1+0", "./cases ping-pong 90000"), "time_s") == 200 * 100e-6,
             tolerance(0.005));
  // Recursive doubling on 4 ranks has two rounds.
  BOOST_TEST(number(predict("--ranks 4", "./cases allreduce"), "time_s") == 1000 * 2 * 2e-6, tolerance(0.005));
  BOOST_TEST(predict("--ranks 7 --placement 2+2", "./cases nodes")["printed"] == "node-1 3 1 node-1\n");
  BOOST_TEST(predict("--ranks 8", "./cases background")["status"] == "ok");
}

BOOST_FIXTURE_TEST_CASE(a_polling_loop_ends_soon_after_its_message, WithCases) {
  build_program(*this, "smpicc", "cases.c", "for-smpi");
  for (const char* program : {"cases", "for-smpi"}) {
    for (const char* way : {"test", "testany", "probe", "iprobe"}) {
      const Json result = predict("--ranks 2", fmt::format("./{} late {}", program, way));
      BOOST_TEST((number(result, "time_s") >= 2 && number(result, "time_s") < 2.04), way);
      BOOST_TEST(number(result["calls"][0], "count") < 10'000, way);
    }
    BOOST_TEST(predict("--ranks 1", fmt::format("./{} clocks", program))["printed"] == "0.500 0.500 0.500\n");
  }
}

BOOST_FIXTURE_TEST_CASE(a_loop_that_works_between_its_polls_is_not_sped_through, WithCases) {
  for (const char* counter : {"global", "heap"}) {
    const Json result = predict("--ranks 2", std::string("./cases work-and-poll ") + counter);
    BOOST_TEST(std::stod(result["printed"].get<std::string>()) == 100'000 * 50e-9, tolerance(0.01));
  }
}

BOOST_FIXTURE_TEST_CASE(a_failure_names_its_rank, WithCases) {
  BOOST_TEST(predict("--ranks 4", "./cases nodes")["status"] == "ok");
  const std::string earlier = read("results/cases-on-paper/results.csv");
  for (const auto& [name, status, message] : std::vector<std::tuple<const char*, int, const char*>>{
           {"deadlock", 1,
            "rank 0 waits in MPI_Recv (rank 1, tag 42)\n  each of ranks 1-2 waits in MPI_Recv (rank 0, "
            "tag 42)\n  rank 3 has ended"},
           {"polling-deadlock", 1, "rank 1 polls in MPI_Iprobe (rank 0, tag 3)"},
           {"mismatch", 1, "called MPI_B"},
           {"null", 139, "rank 2 crashed (Segmentation fault) at cases+0x"},
           {"overflow", 139, "rank 2 crashed (Segmentation fault)"},
           {"assert", 134, "rank 2 crashed (Aborted)"},
           {"buffer", 139, "rank 2 crashed (Segmentation fault) in the buffer of a message"},
           {"truncate", 1, "rank 2 failed in MPI_Recv (rank 1, tag 0) with MPI_ERR_TRUNCATE"},
           {"peer", 1, "rank 2 failed in MPI_Send (rank 4, tag 0) with MPI_ERR_RANK"},
           {"abort", 7, "rank 2 called MPI_Abort with code 7"},
           {"exit", 5, "rank 2 exited with status 5"}}) {
    const Output output = start("--ranks 4", std::string("./cases ") + name);
    BOOST_TEST(output.status == status, name << ": " << output.err);
    check_contains(output.err, message);
    const Json result = Json::parse(read("out.json"));
    BOOST_TEST((result["time_s"].is_null() && result["energy_j"].is_null() && result["exit_status"] == status));
    BOOST_TEST(read("results/cases-on-paper/results.csv") == earlier);
  }
  const Output late = start("--ranks 4", "./cases status");
  BOOST_TEST(late.status == 3);
  check_contains(late.err, "ended with status 3");
  BOOST_TEST(number(Json::parse(read("out.json")), "time_s") > 0);
}

BOOST_FIXTURE_TEST_CASE(the_program_keeps_its_arguments_and_streams_wherever_joulecast_is, WithCases) {
  const Output output = must_run(
      "mkdir 'a b:c' && cp -r '" JOULECAST_BIN "'/../{lib,share} 'a b:c' && mkdir 'a b:c/bin' && cp '" JOULECAST_BIN
      "/joulecast' 'a b:c/bin' && mv cases '=my cases'\n"
      "echo typed | './a b:c/bin/joulecast' run --platform paper.yaml --ranks 2 -- '=my cases' echo '\"x y' --help");
  BOOST_TEST(output.out == "-1|\"x y|--help|typed\n");
  check_contains(output.err, "child[]");
  check_contains(read("results/=my cases-on-paper/results.csv"), "\n'=my cases,");
}

BOOST_FIXTURE_TEST_CASE(what_cannot_run_is_named_before_it_starts, Fixture) {
  write("one-sided.c",
        "#include <mpi.h>\n#include <stdio.h>\nint main(int count, char** words) { MPI_Win w; puts(\"started\");\n"
        "MPI_Init(0, 0); if (count > 1) { MPI_Win_fence(0, w); MPI_Win_free(&w); } return MPI_Finalize(); }\n");
  write("empty.c", "int main(void) { return 0; }\n");
  write("empty.f90", "program empty\nend program\n");
  write("script", "#!/bin/sh\necho started\n");
  must_run(
      "set -e; mpicc one-sided.c -o one-sided; mpicc -no-pie one-sided.c -o fixed; cc -static empty.c -o static\n"
      "smpif90 empty.f90 -o smpif90; head -c 5000 one-sided >short; cc -shared empty.c -Dmain=other -o libgone.so\n"
      "mpicc one-sided.c -o needy -Wl,--no-as-needed -L. -lgone; mv libgone.so library; chmod +x script short");
  for (const auto& [command, message] : std::vector<std::pair<const char*, const char*>>{
           {"./one-sided", "uses MPI_Win_fence, MPI_Win_free, which joulecast lacks"},
           {"./fixed", "-fPIE -pie"},
           {"./static", "linked statically"},
           {"./smpif90", "build it with mpifort"},
           {"./short", "is cut short"},
           {"./needy", "libgone.so"},
           {"./library", "without a main function"},
           {"./script", "is a script"},
           {"./empty.c", "is not a compiled and linked program"},
           {"echo started", "is not linked to Open MPI"},
           {"mpirun -np 2 ./one-sided", "without a launcher"},
           {"absent", "is neither on PATH nor here"},
           {"", "give the program after --"}}) {
    const Output output = start("--ranks 2", command);
    BOOST_TEST((output.status == 2 && output.out.empty()), command << ": " << output.err);
    check_contains(output.err, message);
  }
  BOOST_TEST(!std::filesystem::exists(path("out.json")));
  check_contains(start("--ranks 2 --power-cap 10W", "./one-sided").err, "cap: must be above");
  check_contains(start("--ranks 4097", "./one-sided").err, "4096");
  check_contains(run("joulecast run --platform paper.yaml --ranks 1 -o one-sided -- ./one-sided").err,
                 "program itself");
  BOOST_TEST(start("--ranks 2 --allow-missing", "./one-sided").status == 0);
  const Output called = start("--ranks 2 --allow-missing", "./one-sided call");
  BOOST_TEST(called.status == 1);
  check_contains(called.err, "called MPI_Win_fence, which joulecast lacks");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
