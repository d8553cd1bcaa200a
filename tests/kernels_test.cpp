// The kernels under the real mpirun, and with their arithmetic on SMPI.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "kernels/ime_update.hpp"
#include "sim/io/matrix_market.hpp"
#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

const std::string array_banner = "%%MatrixMarket matrix array real general\n";

std::vector<double> read_column(const std::filesystem::path& file) {
  MatrixMarketReader reader(file);
  std::vector<double> values;
  while (const auto entry = reader.next()) values.push_back(entry->value);
  return values;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(kernels_test, Sandbox)

BOOST_AUTO_TEST_CASE(all_solvers_find_a_known_solution) {
  // A = [4 1 2; 2 5 1; 1 2 3] and b = (12, 15, 14) give x = (1, 2, 3).
  write("a.mtx", array_banner + "3 3\n4\n2\n1\n1\n5\n2\n2\n1\n3\n");
  write("b.mtx", array_banner + "3 1\n12\n15\n14\n");
  const std::vector<double> expected = {1, 2, 3};
  for (const std::string kernel : {"ime", "ime-columns", "ime-blocked --block 2", "pdgesv --block 1"}) {
    const std::string arguments = kernel + " --matrix a.mtx --rhs b.mtx --solution x.mtx";
    for (const int ranks : {1, 4, 16}) {
      std::filesystem::remove(path("x.mtx"));
      const Output output = ranks == 16 ? smpirun(ranks, "4+4", arguments) : native(ranks, arguments);
      BOOST_TEST_REQUIRE(output.status == 0, output.err);
      BOOST_TEST(read_column(path("x.mtx")) == expected, boost::test_tools::tolerance(1e-13)
                                                             << boost::test_tools::per_element());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_file_of_several_batches_is_solved_and_multiplied) {
  // The second difference: with b all ones, x[i] = i (n + 1 - i) / 2, counting from 1.
  const int n = 300;
  std::string text = fmt::format("{}{} {}\n", array_banner, n, n);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) text += std::array{"2\n", "-1\n", "0\n"}[std::min(2, std::abs(i - j))];
  }
  write("a.mtx", text);
  for (const std::string kernel : {"ime", "ime-columns", "ime-blocked", "pdgesv"}) {
    BOOST_TEST_REQUIRE(native(4, kernel + " --matrix a.mtx --solution x.mtx").status == 0);
    const std::vector<double> x = read_column(path("x.mtx"));
    for (int i = 1; i <= n; ++i) BOOST_TEST(x.at(i - 1) == i * (n + 1.0 - i) / 2, boost::test_tools::tolerance(1e-9));
  }
  BOOST_TEST(native(3, "pdgemm --matrix a.mtx").status == 0);
}

BOOST_AUTO_TEST_CASE(execute_passes_the_check_on_two_nodes_and_counts_as_the_native_run_does) {
  for (const char* kernel : {"ime", "ime-columns", "ime-blocked", "pdgesv", "pdgemm", "pdgemm-daemon --dvfs grouped"}) {
    for (const char* precision : {"double", "single"}) {
      const std::string arguments =
          fmt::format("{} --n 331 --block 24 --precision {} --format json --per-rank", kernel, precision);
      const Json real = native(16, arguments).json();
      const Json simulated = smpirun(16, "4+4", arguments).json();
      BOOST_TEST(real["status"] == "ok");
      BOOST_TEST(simulated["status"] == "ok");
      BOOST_TEST(simulated["sockets"].size() == 4);
      BOOST_TEST(simulated["residual"].get<double>() < 1);
      for (int rank = 0; rank < 16; ++rank) {
        BOOST_TEST(simulated["per_rank"][rank]["flops"] == real["per_rank"][rank]["flops"]);
        BOOST_TEST(simulated["per_rank"][rank]["bytes"] == real["per_rank"][rank]["bytes"]);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(skipping_the_arithmetic_changes_nothing_else) {
  const std::string scenario =
      "kernel: [ime, ime-columns, ime-blocked, pdgesv, pdgemm, pdgemm-daemon]\ndvfs: [none, grouped]\n"
      "precision: [double, single]\nn: 700\nranks: 16\nplacement: 4+4\n";
  const Json executed = simulate(scenario, "execute");
  const Json priced = simulate(scenario, "full");
  BOOST_TEST(executed.size() == 14);
  for (std::size_t row = 0; row < executed.size(); ++row) {
    for (const char* column : {"time_s", "energy_j", "flops", "bytes"}) {
      BOOST_TEST(priced[row][column].get<double>() == executed[row][column].get<double>(),
                 boost::test_tools::tolerance(1e-9));
    }
  }
}

BOOST_AUTO_TEST_CASE(any_order_grid_and_block_passes_the_check) {
  std::mt19937 engine(11);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  const auto orders = [&] {
    return fmt::format("n: [{}, {}, {}]\n", 1 + engine() % 6, 7 + engine() % 60, 67 + engine() % 200);
  };
  Json rows = simulate("kernel: ime\nprecision: [double, single]\nranks: [1, 9, 25, 49]\n" + orders(), "execute");
  for (const Json& row : rows) {
    const double n = row["n"];
    BOOST_TEST(row["flops"] == 3 * n * n * (n + 1) / 2);
  }
  const Json others =
      simulate("kernel: [pdgesv, pdgemm]\ngrid: [1x3, 5x1, 3x2]\nblock: [1, 7, 40]\n" + orders(), "execute");
  rows.insert(rows.end(), others.begin(), others.end());
  BOOST_TEST(rows.size() == 24 + 54);
  for (const Json& row : rows) BOOST_TEST((row["status"] == "ok" && row["residual"] < 16), row);
}

BOOST_AUTO_TEST_CASE(so_do_the_other_schemes_and_the_daemon) {
  const Json rows = simulate(
      "kernel: [ime-columns, ime-blocked, pdgemm-daemon]\nprecision: [double, single]\nn: [1, 5, 58, 211]\n"
      "grid: [1x3, 5x1, 3x2, 3x3]\nblock: [1, 7, 40]\nbroadcast: [binomial, pipeline]\ndvfs: grouped\n",
      "execute");
  BOOST_TEST(rows.size() == 2 * 4 * 4 * (1 + 3 + 6));
  for (const Json& row : rows) BOOST_TEST((row["status"] == "ok" && row["residual"] < 16), row);
}

BOOST_AUTO_TEST_CASE(ime_by_columns_gives_the_same_solution) {
  BOOST_TEST(
      native(4, "ime --n 203 --solution a.mtx").status + native(3, "ime-columns --n 203 --solution b.mtx").status == 0);
  BOOST_TEST(read_column(path("a.mtx")) == read_column(path("b.mtx")), boost::test_tools::tolerance(1e-12)
                                                                           << boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(ime_blocked_says_that_it_is_not_the_published_algorithm) {
  write("study.yaml", "platform: taurus\nkernel: ime-blocked\nn: 99\nranks: 2\n");
  for (const std::string& text : {native(1, "ime-blocked --n 9").out, native(1, "ime-blocked --n 9 --format json").out,
                                  run("joulecast simulate study.yaml").out, read("results/study/report.html")}) {
    check_contains(text, "ime-blocked is not the published algorithm");
  }
}

BOOST_AUTO_TEST_CASE(a_breakdown_of_ime_is_located_and_pdgesv_solves_the_same_system) {
  // [1 1 1; 0 2 1; 1 0 1] is regular, but its minor on the first and last row is zero.
  write("a.mtx", array_banner + "3 3\n1\n0\n1\n1\n2\n0\n1\n1\n1\n");
  for (const Output& output :
       {native(4, "ime --matrix a.mtx --solution x.mtx"), smpirun(9, "4+4", "ime --matrix a.mtx"),
        native(2, "ime-columns --matrix a.mtx"), native(2, "ime-blocked --matrix a.mtx")}) {
    BOOST_TEST(output.status == 1);
    check_contains(output.err, "IMe breakdown at level 2, row 0");
    check_contains(output.err, "use pdgesv");
  }
  // Blocks meet the minors of their own rows only.
  write("last.mtx", array_banner + "3 3\n1\n1\n0\n0\n1\n1\n1\n1\n1\n");
  check_contains(native(2, "ime-blocked --block 1 --matrix last.mtx").err, "minor of A on rows 2 and 3 to 3");
  BOOST_TEST(!std::filesystem::exists(path("x.mtx")));
  BOOST_TEST(native(4, "pdgesv --matrix a.mtx").status == 0);
}

BOOST_AUTO_TEST_CASE(a_zero_on_the_diagonal_and_a_singular_matrix_are_named) {
  write("zero.mtx", array_banner + "2 2\n1\n1\n1\n0\n");
  check_contains(native(1, "ime --matrix zero.mtx").err, "A(2,2) is zero");
  write("singular.mtx", array_banner + "2 2\n1\n2\n2\n4\n");
  const Output output = native(2, "pdgesv --matrix singular.mtx");
  BOOST_TEST(output.status == 1);
  check_contains(output.err, "singular");
}

BOOST_AUTO_TEST_CASE(an_answer_spoilt_by_rounding_fails_the_check) {
  // Without pivoting, the tiny last diagonal entry wipes out the others.
  write("a.mtx", array_banner + "3 3\n1\n2\n1\n3\n1\n1\n1\n1\n1e-13\n");
  const Output output = native(1, "ime --matrix a.mtx");
  BOOST_TEST(output.status == 1);
  check_contains(output.out, "FAILED");
}

BOOST_AUTO_TEST_CASE(bad_input_is_reported_once_with_status_2) {
  write("short.mtx", array_banner + "2 2\n1\n2\n3\n");
  const std::vector<std::pair<Output, std::string>> cases = {
      {native(4, "ime --matrix short.mtx"), "short.mtx:5: the file ends after 3 of its 4 entries"},
      {smpirun(4, "2+2", "ime --matrix short.mtx"), "short.mtx:5: the file ends after 3 of its 4 entries"},
      {native(2, "ime --n 10"), "such as 1 or 4"},
      {native(1, "ime --n 5000000"), "memory: needs"},
      {native(2, "pdgesv"), "--n"},
      {native(1, "ime --matrix short.mtx --solution ./short.mtx"), "would overwrite"},
  };
  for (const auto& [output, message] : cases) {
    BOOST_TEST(output.status == 2);
    check_contains(output.err, message);
    BOOST_TEST(output.err.find(message) == output.err.rfind(message));
  }
}

BOOST_AUTO_TEST_CASE(the_vectorised_update_matches_the_formula_at_every_width) {
  // Small whole numbers, so that every order of operations is exact.
  for (std::size_t width = 1; width < 70; ++width) {
    std::vector<float> table(2 * width);
    std::vector<float> pivot_row(width);
    for (std::size_t j = 0; j < table.size(); ++j) table[j] = static_cast<float>(j);
    for (std::size_t j = 0; j < width; ++j) pivot_row[j] = static_cast<float>(j % 7);
    const std::array<float, 2> pivot_column = {3, -2};
    const std::array<float, 2> h = {2, 5};
    inhibit(table.data(), 2, width, pivot_row.data(), pivot_column.data(), h.data());
    for (std::size_t j = 0; j < table.size(); ++j) {
      BOOST_TEST(table[j] == h[j / width] * (static_cast<float>(j) - pivot_column[j / width] * pivot_row[j % width]));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
