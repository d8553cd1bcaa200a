#include "sim/io/values.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "sim/io/table.hpp"
#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

double quantity(const std::string& text, Dimension dimension) { return parse_quantity(text, dimension, 0, 1e30); }

std::string refusal(const std::string& text, Dimension dimension) {
  return complaint_of([&] { quantity(text, dimension); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(values_test)

BOOST_AUTO_TEST_CASE(quantities_are_read_in_si_units, *boost::unit_test::tolerance(1e-12)) {
  BOOST_TEST(quantity("2.1 GHz", Dimension::frequency) == 2.1e9);
  BOOST_TEST(quantity("2100mhz", Dimension::frequency) == 2.1e9);
  BOOST_TEST(quantity(" 0.1 kW ", Dimension::power) == 100.0);
  BOOST_TEST(quantity("100\u00a0W", Dimension::power) == 100.0);
  BOOST_TEST(quantity("1.3 µs", Dimension::time) == 1.3e-6);
  BOOST_TEST(quantity("33 MiB", Dimension::size) == 33.0 * 1024 * 1024);
  BOOST_TEST(quantity("100 Gb/s", Dimension::bandwidth) == 12.5e9);
  BOOST_TEST(quantity("100 GB/s", Dimension::bandwidth) == 100e9);
}

BOOST_AUTO_TEST_CASE(doubtful_quantities_are_refused_with_a_remedy) {
  BOOST_TEST(refusal("100", Dimension::power) == R"("100" has no unit; write "100 W")");
  check_contains(refusal("100 J", Dimension::power), "use one of: W");
  check_contains(refusal("5 mw", Dimension::power), "wrong unit");
  check_contains(refusal("800 Mb/s", Dimension::bandwidth), "wrong unit");
  check_contains(refusal("2,1 GHz", Dimension::frequency), "with a point");
  check_contains(refusal("-3 W", Dimension::power), "out of range");
  for (const char* text : {"", "W", "nan W", "inf W", "1e999 W"}) {
    check_contains(refusal(text, Dimension::power), "not a number");
  }
}

BOOST_AUTO_TEST_CASE(counts_are_whole_and_unambiguous) {
  BOOST_TEST(parse_count("1e4", 1, 100000) == 10000);
  BOOST_TEST(parse_count("010", 1, 100) == 10);
  BOOST_TEST(parse_count("8640.0", 1, 10000) == 8640);
  check_contains(complaint_of([] { parse_count("8.000", 1, 10000); }), "ambiguous");
  check_contains(complaint_of([] { parse_count("2.5", 1, 10); }), "whole number");
  check_contains(complaint_of([] { parse_count("99999999999999", 1, 10); }), "use 1 to 10");
}

BOOST_AUTO_TEST_CASE(what_is_shown_can_be_typed_back) {
  std::mt19937 engine(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  for (int trial = 0; trial < 2000; ++trial) {
    const auto dimension = static_cast<Dimension>(1 + trial % 9);
    const double si = std::pow(10, std::uniform_real_distribution(-13.0, 14.0)(engine));
    BOOST_TEST(quantity(format_quantity(si, dimension), dimension) == si, boost::test_tools::tolerance(1e-5));
  }
}

BOOST_AUTO_TEST_CASE(placements_and_grids_allow_spaces) {
  BOOST_TEST(to_text(parse_placement("24 + 0")) == "24+0");
  BOOST_TEST(to_text(parse_grid("3 X 4")) == "3x4");
  for (const char* text : {"0+0", "24+", "24-24", "a+b"}) {
    check_contains(complaint_of([&] { parse_placement(text); }), "as in 24+24");
  }
  BOOST_TEST((parse_grid("2x3x4") == Grid{2, 3, 4}));
  for (const char* text : {"2x2x2x2", "16384x16384x16384"})
    check_contains(complaint_of([&] { parse_grid(text); }), "as in 12x12");
}

BOOST_AUTO_TEST_CASE(text_in_a_csv_cell_stays_text) {
  const Record record = {{"a", std::string("=SUM(A1)")}, {"b", std::string("x,\"y\"")}, {"c", -1.5}, {"d", Cell()}};
  BOOST_TEST(csv_line(record) == "'=SUM(A1),\"x,\"\"y\"\"\",-1.5,\n");
}

BOOST_AUTO_TEST_CASE(text_in_a_message_cannot_steer_a_terminal) { BOOST_TEST(in_quotes("a\033[2Jb") == "\"a?[2Jb\""); }

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
