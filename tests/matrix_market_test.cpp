#include "sim/io/matrix_market.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

struct Fixture : Sandbox {
  /// The matrix, row by row.
  std::vector<double> dense(const std::string& text) const {  // NOLINT(modernize-use-nodiscard): may be run to throw
    write("a.mtx", text);
    MatrixMarketReader reader(path("a.mtx"));
    std::vector<double> values(std::size_t{1} * reader.rows() * reader.columns());
    while (const auto entry = reader.next()) values.at(entry->row * reader.columns() + entry->column) += entry->value;
    return values;
  }

  void check(const std::string& text, const std::vector<double>& expected) const {
    BOOST_TEST(dense(text) == expected, boost::test_tools::per_element());
  }

  void check_refused(const std::string& text, const std::string& message) const {
    check_contains(complaint_of([&] { dense(text); }), message);
  }
};

const std::string banner = "%%MatrixMarket matrix ";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(matrix_market_test, Fixture)

BOOST_AUTO_TEST_CASE(every_format_and_symmetry_is_read) {
  check(banner + "array real general\n2 2\n1\n2\n3\n4\n", {1, 3, 2, 4});
  check(banner + "array integer symmetric\n2 2\n1\n2\n3\n", {1, 2, 2, 3});
  check(banner + "array real skew-symmetric\n3 3\n1\n2\n3\n", {0, -1, -2, 1, 0, -3, 2, 3, 0});
  check(banner + "coordinate real general\n2 2 3\n1 2 5\n2 1 -1\n1 2 .5\n", {0, 5.5, -1, 0});
  check(banner + "coordinate real symmetric\n2 2 2\n1 1 4\n2 1 7\n", {4, 7, 7, 0});
  check(banner + "coordinate real symmetric\n2 2 1\n1 2 7\n", {0, 7, 7, 0});
  check(banner + "coordinate pattern general\n2 2 1\n2 2\n", {0, 0, 0, 1});
}

BOOST_AUTO_TEST_CASE(files_as_other_programs_save_them_read_the_same) {
  check(
      "\xEF\xBB\xBF  %matrixmarket MATRIX Coordinate double General\r\n% note\r\n\r\n 2\t2 2 \r\n\r\n1 1 +1.5E+00\r\n2 "
      "2 3",
      {1.5, 0, 0, 3});
}

BOOST_AUTO_TEST_CASE(faults_name_their_line) {
  const std::string coordinate = banner + "coordinate real general\n2 2 1\n";
  check_refused("1 2 3\n", "a.mtx:1: not a Matrix Market file");
  check_refused("", "a.mtx:1: not a Matrix Market file");
  check_refused(banner + "array complex general\n", "a.mtx:1: the matrix is complex");
  check_refused(banner + "array real general\n99999999 2\n", "a.mtx:2: the row count");
  check_refused(coordinate + "0 1 5\n", "a.mtx:3: the row is \"0\"");
  check_refused(coordinate + "1 1 1,5\n", "a.mtx:3: \"1,5\" is not a finite number");
  check_refused(coordinate + "1 1 nan\n", "a.mtx:3: \"nan\"");
  check_refused(coordinate + "1 1\n", "a.mtx:3: expected row, column and value");
  check_refused(coordinate + "1 1 1\n2 2 1\n", "a.mtx:4: there are more entries");
  check_refused(coordinate, "ends after 0 of its 1");
  check_refused(coordinate + std::string(2'000'000, '1'), "a.mtx:3: the line is over the limit");
  check_refused(banner + "coordinate real symmetric\n2 2 2\n2 1 7\n1 2 7\n",
                "a.mtx:4: a symmetric file lists one triangle");
}

BOOST_AUTO_TEST_CASE(a_written_column_reads_back_exactly) {
  const std::vector<double> values = {1.0 / 3, -2e-300, 7};
  check(matrix_market_column(values), values);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
