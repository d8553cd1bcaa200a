// Programs give the same under "joulecast run" as under the real Open MPI.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <map>
#include <random>
#include <set>

#include "sim/engine/bridge/patterns.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/users_programs.hpp"

namespace joulecast::testing {
namespace {

struct Fixture : Sandbox {
  /// The standard output of `command`, followed by that of `afterwards`.
  [[nodiscard]] std::string real(int ranks, const std::string& command, const std::string& afterwards = ":") const {
    return must_run(fmt::format("timeout 200 mpirun --oversubscribe -np {} {} && {}", ranks, command, afterwards)).out;
  }
  [[nodiscard]] std::string simulated(int ranks, const std::string& command,
                                      const std::string& afterwards = ":") const {
    return must_run(fmt::format("timeout 200 joulecast run --platform marconi-a3 --ranks {} -- {} && {}", ranks,
                                command, afterwards))
        .out;
  }
};

using bridge::Pattern;

/// Plays the patterns of all ranks, with sends that do not wait. Returns whose start each rank has waited for.
std::vector<std::set<int>> play(const std::vector<Pattern>& patterns) {
  const int ranks = static_cast<int>(patterns.size());
  std::vector<std::set<int>> heard(ranks);
  std::vector<std::size_t> next(ranks);
  std::set<std::pair<int, std::size_t>> posted;
  std::map<std::tuple<int, int, int>, std::set<int>> sent;
  const auto take_step = [&](int rank) {
    const std::span rest = std::span(patterns[rank].transfers()).subspan(next[rank]);
    if (rest.empty()) return false;
    const std::span step(rest.begin(), std::ranges::find_if(rest, &Pattern::Transfer::is_last_of_step) + 1);
    const bool is_new = posted.emplace(rank, next[rank]).second;
    heard[rank].insert(rank);
    for (const auto& each : step) {
      if (each.is_send && is_new) BOOST_REQUIRE(sent.try_emplace({each.phase, rank, each.peer}, heard[rank]).second);
    }
    const auto is_ready = [&](const auto& each) {
      return each.is_send || sent.contains({each.phase, each.peer, rank});
    };
    if (!std::ranges::all_of(step, is_ready)) return is_new;
    for (const auto& each : step) {
      if (!each.is_send) heard[rank].merge(sent.extract({each.phase, each.peer, rank}).mapped());
    }
    next[rank] += step.size();
    return true;
  };
  for (bool moves = true; std::exchange(moves, false);) {
    for (int rank = 0; rank < ranks; ++rank) moves = take_step(rank) || moves;
  }
  BOOST_REQUIRE(sent.empty());
  for (int rank = 0; rank < ranks; ++rank) {
    BOOST_REQUIRE(next[rank] == patterns[rank].transfers().size());
    heard[rank].insert(rank);
  }
  return heard;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(bridge_test, Fixture)

BOOST_AUTO_TEST_CASE(c_programs_get_what_open_mpi_gives) {
  build_program(*this, "mpicc", "conformance.c", "plain");
  build_program(*this, "smpicc", "conformance.c", "for-smpi");
  const std::string before = read("plain");
  for (const int ranks : {1, 2, 5, 9}) {
    const std::string expected = real(ranks, fmt::format("./plain {}", ranks));
    check_contains(expected, "datatypes 149");
    BOOST_TEST(simulated(ranks, fmt::format("./plain {}", ranks)) == expected);
    if (ranks == 5) BOOST_TEST(simulated(ranks, "./for-smpi 5") == expected);
  }
  BOOST_TEST((read("plain") == before));
}

BOOST_AUTO_TEST_CASE(so_do_fortran_programs_with_either_module) {
  for (const char* module : {"", "-DF08"}) {
    build_program(*this, "mpifort", "bindings.F90", "bindings", module);
    const std::string expected = real(3, "./bindings", "cat fortran-? && rm fortran-?");
    check_contains(expected, "a line");
    BOOST_TEST(simulated(3, "./bindings", "cat fortran-? && rm fortran-?") == expected);
  }
}

BOOST_AUTO_TEST_CASE(each_rank_has_the_state_of_a_process) {
  const std::string outputs = "cat rank-?/output && rm -r rank-?";
  build_program(*this, "mpicxx -std=c++17", "own_state.cpp", "plain");
  build_program(*this, "mpicxx -std=c++17", "own_state.cpp", "packed", "-fPIC -Wl,-z,pack-relative-relocs");
  const std::string expected = real(3, "./plain -a -n 4", outputs);
  check_contains(expected, "destroyed 9");
  BOOST_TEST(simulated(3, "./plain -a -n 4", outputs) == expected);
  BOOST_TEST(simulated(3, "./packed -a -n 4", outputs) == expected);
}

BOOST_AUTO_TEST_CASE(a_rank_has_its_own_copy_of_a_library_and_of_its_profiling_wrappers) {
  write("counter.c",
        "#include <mpi.h>\nint barriers = 10;\n"
        "__attribute__((constructor)) static void start(void) { barriers += 5; }\n"
        "int MPI_Barrier(MPI_Comm comm) { ++barriers; return PMPI_Barrier(comm); }\n");
  write("main.c",
        "#include <mpi.h>\n#include <stdio.h>\nextern int barriers;\nint main(void) { MPI_Init(0, 0);\n"
        "MPI_Barrier(MPI_COMM_WORLD); MPI_Barrier(MPI_COMM_WORLD); printf(\"%d\\n\", barriers); return MPI_Finalize(); "
        "}\n");
  must_run("mpicc -shared -fPIC counter.c -o libcounter.so && mpicc main.c -o main -L. -lcounter '-Wl,-rpath,$ORIGIN'");
  BOOST_TEST(simulated(3, "./main") == "17\n17\n17\n");
}

BOOST_AUTO_TEST_CASE(a_rank_has_its_own_openmp) {
  build_program(*this, "mpicc -fopenmp", "cases.c", "cases");
  BOOST_TEST(simulated(2, "./cases openmp") == "45\n45\n");
}

BOOST_AUTO_TEST_CASE(mpi_from_a_plug_in_gives_no_prediction) {
  write("plug.c", "#include <mpi.h>\nint started(void) { int flag; return MPI_Initialized(&flag); }\n");
  write("main.c",
        "#include <dlfcn.h>\n#include <mpi.h>\nint main(void) { MPI_Init(0, 0);\n"
        "dlclose(dlopen(\"./plug.so\", RTLD_NOW)); return MPI_Finalize(); }\n");
  must_run("mpicc -shared -fPIC plug.c -o plug.so && mpicc main.c -o main -ldl");
  const Output output = run("joulecast run --platform marconi-a3 --ranks 2 -- ./main");
  BOOST_TEST(output.status == 1);
  check_contains(output.err, "it loaded ./plug.so with dlopen");
}

BOOST_AUTO_TEST_CASE(hpcc_passes_its_own_checks_on_16_ranks) {
  write_hpcc_input(*this, 500, 4, 4);
  const std::string output = simulated(16, "hpcc", "cat hpccoutf.txt");
  BOOST_TEST(hpcc_figure(*this, "Success") == 1);
  BOOST_TEST(hpcc_figure(*this, "CommWorldProcs") == 16);
  for (const char* figure : {"MPIRandomAccess_Errors", "MPIRandomAccess_LCG_Errors", "PTRANS_residual"})
    BOOST_TEST(hpcc_figure(*this, figure) == 0, figure);
  BOOST_TEST(hpcc_figure(*this, "MPIFFT_maxErr") < 1e-13);
  // It prints PASSED also if its reductions do nothing; this norm is then that of one rank's part.
  BOOST_TEST(hpcc_figure(*this, "HPL_AnormI") > 500 * 0.25);
  check_contains(output, "1 tests completed and passed residual checks");
  check_contains(output, "Solution Validates");
  BOOST_TEST((!contains(output, "FAILED") && !contains(output, "(failed)")));
}

BOOST_AUTO_TEST_CASE(the_lu_test_of_scalapack_passes_on_4_ranks) {
  must_run("cp " + scalapack_tests + "/LU.dat .");
  const std::string output = simulated(4, scalapack_tests + "/xdlu");
  check_contains(output, "240 tests completed and passed residual checks");
  check_contains(output, " 0 tests completed and failed");
  check_contains(output, " 0 tests skipped");
}

BOOST_AUTO_TEST_CASE(a_collective_ends_only_after_the_ranks_that_it_needs_have_started) {
  enum Needs : std::uint8_t { all_need_all, all_need_root, root_needs_all, each_needs_lower };
  const std::vector<std::pair<void (Pattern::*)(std::size_t), Needs>> operations = {
      {&Pattern::broadcast, all_need_root},     {&Pattern::scatter, all_need_root},
      {&Pattern::reduce, root_needs_all},       {&Pattern::gather, root_needs_all},
      {&Pattern::gather_each, root_needs_all},  {&Pattern::all_reduce, all_need_all},
      {&Pattern::reduce_scatter, all_need_all}, {&Pattern::all_gather, all_need_all},
      {&Pattern::all_to_all, all_need_all},     {&Pattern::scan, each_needs_lower}};
  std::mt19937 random(8);  // NOLINT(cert-msc32-c, cert-msc51-cpp): it must repeat
  for (int ranks = 1; ranks <= 70; ++ranks) {
    for (const auto& [operation, needs] : operations) {
      const int root = needs == each_needs_lower ? 0 : static_cast<int>(random() % ranks);
      const std::size_t bytes = std::size_t{1} << (random() % 24);
      std::vector<Pattern> patterns;
      for (int rank = 0; rank < ranks; ++rank) (patterns.emplace_back(rank, ranks, root).*operation)(bytes);
      const auto heard = play(patterns);
      for (int rank = 0; rank < ranks; ++rank) {
        const std::array holds = {std::ssize(heard[rank]) == ranks, heard[rank].contains(root),
                                  std::ssize(heard[root]) == ranks, std::ssize(heard[rank]) == rank + 1};
        BOOST_REQUIRE(holds.at(needs));
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
