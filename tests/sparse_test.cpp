// spmv, cg and pcg: their answers, their messages, and what a sweep makes of them.
#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "kernels/kernel_list.hpp"
#include "kernels/sparse/aggregation.hpp"
#include "kernels/sparse/poisson.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/sparse_file.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

std::string matrix_text(const char* symmetry, int order, const std::vector<MatrixEntry>& entries) {
  std::string text =
      fmt::format("%%MatrixMarket matrix coordinate real {0}\n{1} {1} {2}\n", symmetry, order, entries.size());
  for (const auto& [row, column, value] : entries) text += fmt::format("{} {} {}\n", row + 1, column + 1, value);
  return text;
}

/// The lower triangle of a weighted graph's Laplacian plus a small diagonal. Edges are near and far.
std::vector<MatrixEntry> random_spd(int order, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<MatrixEntry> entries;
  for (int row = 0; row < order; ++row) {
    entries.push_back({row, row, 0.05});
    for (int edge = 0; edge < 3 && row > 0; ++edge) {
      const int column = row - 1 - static_cast<int>(engine() % std::min(row, edge == 0 ? order : 9));
      const double weight = 0.1 + static_cast<double>(engine() % 100) / 10;
      entries.insert(entries.end(), {{row, column, -weight}, {row, row, weight}, {column, column, weight}});
    }
  }
  return entries;
}

struct Fixture : PaperPlatform {
  [[nodiscard]] std::vector<double> column(const std::string& file, int order) const {
    return read_right_hand_side(path(file), order, Precision::double_precision);
  }

  [[nodiscard]] Json solved(int ranks, const std::string& arguments) const {
    Json result = native(ranks, arguments + " --format json").json();
    BOOST_TEST_REQUIRE(result["status"] == "ok");
    return result;
  }

  static void check_alike(const std::vector<double>& x, const std::vector<double>& expected, double share) {
    double worst = 0;
    for (std::size_t i = 0; i < x.size(); ++i) worst = std::max(worst, std::abs(x[i] - expected[i]));
    BOOST_TEST(worst <= share * std::ranges::max(expected));
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sparse_test, Fixture)

BOOST_AUTO_TEST_CASE(a_box_has_the_shape_that_arithmetic_gives) {
  std::mt19937 engine(3);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  const auto up_to = [&](int most) { return 1 + static_cast<int>(engine() % most); };
  for (int turn = 0; turn < 100; ++turn) {
    const Grid grid{up_to(4), up_to(4), up_to(4)};
    const int n = 3 + up_to(9);
    const Poisson poisson(n, turn % 2 == 0 ? 7 : 27, grid);
    long entries = 0;
    for (int rank = 0; rank < grid.ranks(); ++rank) {
      BOOST_TEST((poisson.part<float>(rank).shape() == poisson.shape(rank)));
      entries += poisson.shape(rank).entries();
    }
    BOOST_TEST(entries == (turn % 2 == 0 ? 7 * n * n * n - 6 * n * n : (3 * n - 2) * (3 * n - 2) * (3 * n - 2)));
  }
}

BOOST_AUTO_TEST_CASE(grids_are_as_near_to_a_cube_as_may_be) {
  BOOST_TEST((cubest_grid(64) == Grid{4, 4, 4}));
  BOOST_TEST((cubest_grid(48) == Grid{3, 4, 4}));
  BOOST_TEST((cubest_grid(1296) == Grid{9, 12, 12}));
  BOOST_TEST((cubest_grid(7) == Grid{1, 1, 7}));
}

BOOST_AUTO_TEST_CASE(aggregates_are_cubes_of_eight) {
  for (const int stencil : {7, 27}) {
    const Aggregates<double> coarse = aggregate(Poisson(8, stencil, {}).part<double>(0).inner);
    for (int row = 0; row < 512; ++row)
      BOOST_TEST(coarse.of_row[row] == row % 8 / 2 + 4 * (row / 8 % 8 / 2) + 16 * (row / 128));
  }
}

BOOST_AUTO_TEST_CASE(matching_takes_the_strong_couplings) {
  // A chain whose links are strong, but for the one between rows 2 and 3.
  Csr<double> chain;
  for (int row = 0; row < 11; ++row) {
    if (row > 0) chain.add(row - 1, row == 3 ? -0.001 : -1);
    chain.add(row, 2.1);
    if (row < 10) chain.add(row + 1, row == 2 ? -0.001 : -1);
    chain.end_row();
  }
  BOOST_TEST(aggregate(chain).of_row == (std::vector{0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}));
}

BOOST_AUTO_TEST_CASE(a_file_is_solved_as_the_dense_solver_solves_it) {
  constexpr int order = 5000;  // for two levels on all ranks
  write("a.mtx", matrix_text("symmetric", order, random_spd(order, 1)));
  std::vector<double> b(order);
  for (int row = 0; row < order; ++row) b[row] = 1 + row % 7;
  write("b.mtx", matrix_market_column(b));
  BOOST_TEST(solved(2, "pdgesv --matrix a.mtx --rhs b.mtx --solution dense.mtx")["n"] == order);
  for (const auto& [ranks, solver] :
       {std::pair(1, "cg"), {3, "cg --variant fused"}, {2, "pcg"}, {5, "pcg --variant fused"}}) {
    BOOST_TEST(solved(ranks, fmt::format("{} --matrix a.mtx --rhs b.mtx --tolerance 1e-11 --solution x.mtx",
                                         solver))["residual"] < 2e-11);
    check_alike(column("x.mtx", order), column("dense.mtx", order), 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(poisson_gives_the_manufactured_solution_on_ragged_boxes) {
  constexpr int n = 19;
  const auto u = [](int point, int k) {
    const double t = (point + 1.0) / (n + 1);
    return t * (1 - t) * std::exp(k * t);
  };
  std::vector<double> expected(n * n * n);
  for (int i = 0; i < n * n * n; ++i) expected[i] = u(i % n, 1) * u(i / n % n, 2) * u(i / n / n, 3);
  for (const auto& [ranks, solver] : {std::pair(6, "cg --grid 3x1x2"),
                                      {3, "cg --stencil 27 --variant fused"},
                                      {8, "pcg --stencil 27"},
                                      {5, "pcg --variant fused"}}) {
    BOOST_TEST(solved(ranks, fmt::format("{} --n 19 --tolerance 1e-11 --solution x.mtx", solver))["solution_error"] <
               1e-9);
    check_alike(column("x.mtx", n * n * n), expected, 1e-9);
  }
  for (const char* solver : {"cg", "cg --variant fused", "pcg", "pcg --variant fused --iterations 200"})
    BOOST_TEST(solved(2, fmt::format("{} --n 30 --precision single", solver))["solution_error"] < 1e-4);
}

BOOST_AUTO_TEST_CASE(spmv_takes_a_matrix_that_is_not_symmetric) {
  write("a.mtx", matrix_text("general", 4, {{0, 3, 2}, {1, 0, -1}, {3, 1, 5}, {3, 1, 1}, {3, 3, 1}}));
  write("b.mtx", matrix_market_column(std::vector{1.0, 2.0, 3.0, 4.0}));
  BOOST_TEST(solved(3, "spmv --matrix a.mtx --rhs b.mtx --solution y.mtx")["flops"] == 100 * 2 * 4);
  BOOST_TEST(column("y.mtx", 4) == (std::vector{8.0, -1.0, 0.0, 16.0}));
}

BOOST_AUTO_TEST_CASE(multigrid_takes_five_times_fewer_iterations_and_both_are_well_estimated) {
  const Json plain = solved(2, "cg --n 128");
  const Json multigrid = solved(2, "pcg --n 128");
  BOOST_TEST(number(plain, "iterations") >= 5 * number(multigrid, "iterations"));
  BOOST_TEST(plain["iterations_source"] == "counted");
  BOOST_TEST((multigrid["setup_time_s"] > 0 && multigrid["setup_time_s"] < multigrid["time_s"]));
  const Json rows = simulate("kernel: [cg, pcg]\nn: 128\nranks: 2\n");
  BOOST_TEST(rows[0]["iterations_source"] == "estimated");
  BOOST_TEST(number(rows[0], "iterations") == number(plain, "iterations"), tolerance(0.05));
  BOOST_TEST(number(rows[1], "iterations") == number(multigrid, "iterations"), tolerance(0.15));
}

BOOST_AUTO_TEST_CASE(a_fused_iteration_has_one_reduction_and_a_classical_one_two) {
  const auto messages = [&](const char* variant, int iterations) {
    return number(
        smpirun(8, "4+4", fmt::format("cg --n 16 --variant {} --iterations {} --format json", variant, iterations))
            .json(),
        "messages");
  };
  // Each of 8 ranks has 3 neighbours, and a reduction has 3 rounds.
  BOOST_TEST(messages("classical", 11) - messages("classical", 1) == 10 * 8 * (3 + 2 * 3));
  BOOST_TEST(messages("fused", 11) - messages("fused", 1) == 10 * 8 * (3 + 3));
  BOOST_TEST(number(solved(2, "cg --n 20 --variant fused"), "iterations") ==
             number(solved(2, "cg --n 20"), "iterations") + 1);
}

BOOST_AUTO_TEST_CASE(skipping_the_arithmetic_changes_nothing_where_aggregates_divide_the_boxes_or_there_is_a_file) {
  write("a.mtx", matrix_text("symmetric", 6000, random_spd(6000, 2)));
  for (const std::string system : {"n: 32\nstencil: [7, 27]\nranks: [1, 8]\n", "matrix: a.mtx\nranks: 6\n"}) {
    const std::string scenario = "kernel: [spmv, cg, pcg]\nvariant: [classical, fused]\niterations: 5\n" + system;
    const Json full = simulate(scenario, "full");
    const Json executed = simulate(scenario, "execute");
    for (std::size_t row = 0; row < full.size(); ++row) {
      BOOST_TEST(executed[row]["iterations_source"] == "given");
      for (const char* key : {"flops", "bytes", "time_s", "energy_j"})
        BOOST_TEST(number(full[row], key) == number(executed[row], key), tolerance(1e-6));
    }
  }
  BOOST_TEST(solved(6, "pcg --matrix a.mtx --iterations 5")["flops"] ==
             simulate("kernel: pcg\nmatrix: a.mtx\nranks: 6\niterations: 5\n")[0]["flops"]);
}

BOOST_AUTO_TEST_CASE(a_halo_travels_during_the_work) {
  const auto product_time = [&](const char* latency) {
    write("slow.yaml", fmt::format("base: paper.yaml\nwithin_socket: {{latency: {}}}\n", latency));
    return number(simulate("platform: slow.yaml\nkernel: spmv\nn: 100\nranks: 2\n", "full")[0], "iteration_time_s");
  };
  // A rank has 500,000 rows and 3,460,000 entries of its own columns: 51.52 MB at 10 GB/s.
  BOOST_TEST(product_time("10 ns") == 5.152e-3, tolerance(0.02));
  BOOST_TEST(product_time("4 ms") == product_time("10 ns"), tolerance(1e-6));
  BOOST_TEST(product_time("8 ms") == 8e-3, tolerance(0.02));
}

BOOST_AUTO_TEST_CASE(a_matrix_that_is_not_symmetric_positive_definite_is_named_on_every_path) {
  write("lopsided.mtx", matrix_text("general", 3, {{0, 0, 4}, {1, 1, 4}, {2, 2, 4}, {2, 1, 1}, {1, 2, 2}}));
  write("negative.mtx", matrix_text("symmetric", 3, {{0, 0, 4}, {1, 1, -4}, {2, 2, 4}}));
  write("hollow.mtx", matrix_text("symmetric", 3, {{0, 0, 4}, {1, 1, 4}}));
  write("saddle.mtx", matrix_text("symmetric", 3, {{0, 0, 1}, {1, 1, 2}, {2, 2, 1}, {1, 0, -3}}));
  for (const auto& [file, message] :
       {std::pair("lopsided.mtx", "lopsided.mtx:7: the matrix is not symmetric: entry (2, 3) is 2, and (3, 2) is 1"),
        {"negative.mtx", "negative.mtx:4: the matrix is not positive definite: row 2 has -4 on its diagonal"},
        {"hollow.mtx", "hollow.mtx:2: the matrix is not positive definite: row 3 has 0"},
        {"saddle.mtx", "saddle.mtx is not positive definite"}}) {
    const Output output = native(3, fmt::format("cg --matrix {} --solution x.mtx", file));
    BOOST_TEST(output.status == 2);
    check_contains(output.err, message);
    for (const char* fidelity : {"sampled", "execute"}) {
      for (const Json& row : simulate(
               fmt::format("kernel: [cg, pcg]\nvariant: [classical, fused]\nmatrix: {}\nranks: 2\n", file), fidelity))
        check_contains(row["status"], message);
    }
  }
  BOOST_TEST(!std::filesystem::exists(path("x.mtx")));
}

BOOST_AUTO_TEST_CASE(a_solve_that_rounding_or_scale_would_spoil_does_not_pass) {
  std::vector<MatrixEntry> chain = {{0, 0, 2}};
  for (int row = 1; row < 6000; ++row) chain.insert(chain.end(), {{row, row - 1, -1}, {row, row, 2}});
  write("chain.mtx", matrix_text("symmetric", 6000, chain));
  const Output spoilt = native(1, "pcg --matrix chain.mtx --precision single");
  BOOST_TEST(spoilt.status == 1);
  check_contains(spoilt.err, "too badly conditioned for this precision");
  check_contains(simulate("kernel: pcg\nmatrix: chain.mtx\nprecision: single\nranks: 2\n")[0]["status"],
                 "too badly conditioned");
  check_contains(native(1, "cg --n 40 --precision single").out, "rounding keeps the residual above the tolerance");
  write("one.mtx", matrix_text("general", 1, {{0, 0, 1}}));
  write("tiny.mtx", matrix_text("general", 1, {{0, 0, 1e-170}}));
  for (const char* files : {"tiny.mtx", "one.mtx --rhs tiny.mtx"})
    check_contains(native(1, fmt::format("cg --matrix {}", files)).err,
                   "tiny.mtx: its largest entry is 1e-170; scale it");
}

BOOST_AUTO_TEST_CASE(limits_and_mistakes_are_refused_at_once) {
  const auto status = [&](const std::string& lines) { return simulate(lines)[0]["status"].get<std::string>(); };
  check_contains(status("kernel: cg\nn: 5\nranks: 7\n"), "the grid has 7 ranks along a side, and n is only 5");
  check_contains(status("kernel: cg\nn: 8640\nranks: 144\n"), "32-bit indices");
  check_contains(status("kernel: cg\nn: 10000000\nranks: 1\n"), "n counts the points of a side");
  check_contains(status("kernel: pdgesv\nn: 100\ngrid: 2x2x2\n"), "only a stencil takes a grid with three sides");
  write("cut.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n");
  for (const auto& [lines, message] :
       {std::pair("kernel: cg\nn: 9\nstencil: 9", "s.yaml:5: stencil: \"9\" is no stencil"),
        {"kernel: cg\nmatrix: cut.mtx", "cut.mtx:3: the file ends after 1 of its 2 entries"},
        {"kernel: cg\nmatrix: cut.mtx\nn: 9", "s.yaml:5: n: the matrix has its own size"},
        {"kernel: cg\nmatrix: cut.mtx\nscaling: weak", "cannot grow with the ranks"},
        {"kernel: [cg, ime]\nmatrix: cut.mtx", "only spmv, cg and pcg take"},
        {"kernel: cg\nn: 9\niterations: 5\ntolerance: 1e-3", "s.yaml:6: tolerance: has an effect only on"},
        {"kernel: pdgemm\nn: 9\ndevice: gpu", "has an effect only on spmv, cg and pcg"}}) {
    write("s.yaml", fmt::format("platform: marconi-a3\nranks: 2\n{}\n", lines));
    const Output output = run("joulecast simulate s.yaml");
    BOOST_TEST(output.status == 2);
    check_contains(output.err, message);
  }
}

BOOST_AUTO_TEST_CASE(weak_scaling_keeps_each_ranks_share_and_the_figures_add_up) {
  const Json rows = simulate("kernel: [pdgemm, pcg]\nn: 60\nscaling: [strong, weak]\nranks: [8, 64]\n");
  std::vector<int> sizes;
  for (const Json& row : rows) sizes.push_back(row["n"]);
  BOOST_TEST(sizes == (std::vector{60, 60, 170, 480, 60, 60, 120, 240}));
  const Json& row = rows[7];
  BOOST_TEST((row["scaling"] == "weak" && row["n_per_rank"] == 60 && row["unknowns"] == 240 * 240 * 240));
  BOOST_TEST(number(row, "setup_time_s") + number(row, "solve_time_s") == number(row, "time_s"), tolerance(1e-12));
  BOOST_TEST(number(row, "setup_j") + number(row, "solve_j") == number(row, "energy_j"), tolerance(1e-12));
  BOOST_TEST(number(row, "dynamic_j_per_unknown") * 240 * 240 * 240 == number(row, "dynamic_j"), tolerance(1e-12));
  const double static_power = number(row, "static_j") / number(row, "time_s");
  BOOST_TEST(number(row, "dynamic_j_per_iteration") * number(row, "iterations") ==
                 number(row, "solve_j") - static_power * number(row, "solve_time_s"),
             tolerance(1e-9));
  BOOST_TEST(rows[0]["iterations"].is_null());
}

BOOST_AUTO_TEST_CASE(the_search_finds_the_best_sparse_row) {
  write("s.yaml", "platform: a30-cluster\nkernel: [cg, pcg]\nn: 150\nranks: [2, 4, 16, 64]\ndevice: [cpu, gpu]\n");
  const auto best = [&](const char* option) {
    Json rows = run(fmt::format("joulecast simulate s.yaml --format json {}", option)).json();
    return *std::ranges::find_if(rows, [](const Json& row) { return row["recommended"] == 1; });
  };
  BOOST_TEST(best("--best")["wall_j"] == best("")["wall_j"]);
}

BOOST_AUTO_TEST_CASE(a_recorded_run_has_what_a_fit_needs_to_repeat_it) {
  write("a.mtx", matrix_text("symmetric", 3000, random_spd(3000, 3)));
  const Json counted = solved(1, "cg --matrix a.mtx --variant fused --runs away/runs.csv");
  const SparseOptions recorded =
      parse_runs(path("away/runs.csv"), read("away/runs.csv")).front().configuration.problem.sparse;
  BOOST_TEST(recorded.iterations.value_or(0) == counted["iterations"].get<int>());
  BOOST_TEST((recorded.variant == CgVariant::fused && std::filesystem::equivalent(recorded.matrix, path("a.mtx"))));
  write("away/hand.csv", "kernel,ranks,placement,time_s,matrix,iterations\ncg,2,2+0,0.5,../a.mtx,400\n");
  const Json compared = run("joulecast validate marconi-a3 away/hand.csv --format json").json()["runs"][0];
  BOOST_TEST(
      compared["predicted_time_s"].get<double>() ==
          number(simulate("kernel: cg\nmatrix: a.mtx\nranks: 2\nplacement: 2+0\niterations: 400\n")[0], "time_s"),
      tolerance(1e-6));
  check_contains(complaint_of([] { parse_runs("r.csv", "kernel,n,ranks,placement,time_s\ncg,30,1,1,2\n"); }),
                 "r.csv:2: iterations is empty");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
