// The equations, against arithmetic on the paper platform.
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "sim/model/caches.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/ledger.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

Work streamed(double bytes) {
  return {WorkClass::streaming, Precision::double_precision, {}, Bytes(bytes), Bytes(bytes)};
}

/// Keeps 4 ranks of socket 0 at dense work for a `share` of the time, and returns the clock that they settle at.
Hertz run_dense(Ledger& ledger, Seconds duration, double share = 1) {
  for (Seconds now; now < duration; ledger.review(now)) {
    const Seconds end = std::min(duration, ledger.next_review());
    const OperatingPoint point = ledger.point(0);
    ledger.book(0, {{}, Watts(40) * (end - now) * (point.speed * share), {}}, point, now, end);
    now = end;
  }
  return ledger.point(0).clock;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(model_test, PaperPlatform, *boost::unit_test::tolerance(1e-9))

BOOST_AUTO_TEST_CASE(ranks_fill_sockets_in_order_and_the_last_node_in_part) {
  const Layout layout(8, {3, 2});
  BOOST_TEST(layout.nodes() == 2);
  BOOST_TEST(layout.socket_of(3) == 1);
  BOOST_TEST(layout.socket_of(5) == 2);
  BOOST_TEST(layout.ranks_on(3) == 0);
  BOOST_TEST(Layout(3, {0, 2}).socket_of(2) == 3);
}

BOOST_AUTO_TEST_CASE(work_takes_the_longer_of_its_flops_and_its_bytes) {
  const OperatingPoint base = operating_point(platform, Hertz(2e9));
  Work work{WorkClass::dense, Precision::double_precision, Flops(20e9), Bytes(10e9), {}};
  BOOST_TEST(time_alone(platform, load_of(platform, work, 1), base).value == 2.0);
  work.precision = Precision::single_precision;
  BOOST_TEST(time_alone(platform, load_of(platform, work, 0), base).value == 1.0);
  work.bytes = Bytes(30e9);
  BOOST_TEST(time_alone(platform, load_of(platform, work, 1), base).value == 3.0);
}

BOOST_AUTO_TEST_CASE(a_lower_clock_slows_flops_more_than_bytes) {
  const OperatingPoint half = operating_point(platform, Hertz(1e9));
  BOOST_TEST(time_alone(platform, {Seconds(1), {}, {}}, half).value == 2.0);
  BOOST_TEST(time_alone(platform, {{}, {}, Bytes(10e9)}, half).value == std::sqrt(2.0));
  BOOST_TEST(polling_power(platform, 4, half).value == 40 + 20 * 0.25);
}

BOOST_AUTO_TEST_CASE(below_the_lowest_clock_a_socket_idles_part_of_the_time) {
  const OperatingPoint half_duty = operating_point(platform, Hertz(0.5e9));
  BOOST_TEST(time_alone(platform, {Seconds(1), {}, {}}, half_duty).value == 4.0);
  BOOST_TEST(polling_power(platform, 4, half_duty).value == 40 + 20 * 0.25 * 0.5);
}

BOOST_AUTO_TEST_CASE(bytes_reach_dram_as_the_sockets_working_set_overflows) {
  platform.memory.shared_cache = Bytes(100);
  platform.memory.core_cache = Bytes(10);
  const Layout layout(4, {2, 2});
  Caches caches(platform, layout);
  BOOST_TEST(caches.touch(0, streamed(120)) == 0.0);
  BOOST_TEST(caches.touch(2, streamed(120)) == 0.0);  // another socket
  BOOST_TEST(caches.touch(1, streamed(120)) == 1 - 1.0 / 16);
  caches.touch(1, streamed(0));
  BOOST_TEST(caches.touch(0, streamed(120)) == 0.0);
}

BOOST_AUTO_TEST_CASE(every_socket_of_every_node_is_billed) {
  // Each node: 40 + 4 x 5 W polling, 30 W empty, 2 x 10 W of DRAM.
  const Layout layout(8, {4, 0});
  const Bill bill = Ledger(platform, layout, {}, WorkClass::dense).bill(Seconds(3));
  BOOST_TEST(bill.energy().value == 2 * 110 * 3.0);
  BOOST_TEST(bill.sockets[1].package.value == 90.0);
  BOOST_TEST(bill.static_part.value == 4 * 40 * 3.0);
  BOOST_TEST(bill.wall.value == 1.5 * 660 + 2 * 20 * 3);
}

BOOST_AUTO_TEST_CASE(energy_is_never_repriced_and_reading_the_bill_changes_nothing) {
  const Layout layout(4, {4, 0});
  Ledger ledger(platform, layout, {Watts(70), {}}, WorkClass::dense);
  ledger.book(0, {{}, Joules(400), {}}, ledger.point(0), Seconds(0), Seconds(10));
  BOOST_TEST(ledger.bill(Seconds(10)).sockets[0].package.value == 1000.0);
  ledger.review(Seconds(10));
  BOOST_TEST(ledger.point(0).clock.value < 2e9);
  BOOST_TEST(ledger.bill(Seconds(10)).sockets[0].package.value == 1000.0);
}

BOOST_AUTO_TEST_CASE(peak_power_is_the_highest_mean_over_a_window) {
  const Layout layout(4, {4, 0});
  Ledger ledger(platform, layout, {}, WorkClass::dense);
  ledger.book(0, {{}, Joules(50), {}}, ledger.point(0), Seconds(2), Seconds(2.5));
  BOOST_TEST(ledger.bill(Seconds(10)).peak_power.value == 110 + 50.0);
}

BOOST_AUTO_TEST_CASE(power_over_time_shows_when_the_work_was_done_however_short_the_run) {
  const Layout layout(4, {4, 0});
  for (const double length : {1e-4, 1.0, 3e4}) {
    Ledger ledger(platform, layout, {}, WorkClass::dense);
    ledger.book(0, {{}, Joules(20 * length), {}}, ledger.point(0), Seconds(0), Seconds(length / 2));
    const Bill bill = ledger.bill(Seconds(length));
    BOOST_TEST(bill.power.front().value == 110 + 40.0);
    BOOST_TEST(bill.power.back().value == 110.0);
    BOOST_TEST(std::reduce(bill.power.begin(), bill.power.end()).value / static_cast<double>(bill.power.size()) ==
               130.0);
  }
}

BOOST_AUTO_TEST_CASE(a_cap_gives_the_highest_clock_that_it_allows, *boost::unit_test::tolerance(2e-3)) {
  // At three quarters of the base clock: 40 + 0.5625 x (20 + 40 x 0.75) W.
  const Layout layout(4, {4, 0});
  Ledger ledger(platform, layout, {Watts(68.125), {}}, WorkClass::dense);
  BOOST_TEST(run_dense(ledger, Seconds(20)).value == 1.5e9);
}

BOOST_AUTO_TEST_CASE(the_tdp_is_the_cap_when_none_is_given, *boost::unit_test::tolerance(2e-3)) {
  platform.socket.tdp = Watts(68.125);
  const Layout layout(4, {4, 0});
  Ledger ledger(platform, layout, {}, WorkClass::dense);
  BOOST_TEST(run_dense(ledger, Seconds(20)).value == 1.5e9);
}

BOOST_AUTO_TEST_CASE(mean_power_stays_within_any_cap) {
  std::mt19937 engine(3);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(engine); };
  const Layout layout(4, {4, 0});
  for (int trial = 0; trial < 100; ++trial) {
    const Watts cap(between(40.5, 110));
    const Seconds duration(between(0.05, 5));
    Ledger ledger(platform, layout, {cap, {}}, WorkClass::dense);
    run_dense(ledger, duration, between(0.1, 1));
    BOOST_TEST((ledger.bill(duration).sockets[0].package / duration).value <= cap.value);
  }
}

BOOST_AUTO_TEST_CASE(what_cannot_run_is_told_apart) {
  BOOST_TEST(!infeasibility(platform, {{}, 512, {4, 4}, {Watts(40.1), Hertz(1e9)}}));
  BOOST_TEST(infeasibility(platform, {{}, 513, {4, 4}, {}}).value_or("").starts_with("rank count"));
  BOOST_TEST(infeasibility(platform, {{}, 8, {5, 0}, {}}).value_or("").starts_with("placement"));
  BOOST_TEST(infeasibility(platform, {{}, 8, {4}, {}}).value_or("").starts_with("placement"));
  BOOST_TEST(infeasibility(platform, {{}, 8, {4, 4}, {Watts(0), {}}}).value_or("").starts_with("cap"));
  BOOST_TEST(infeasibility(platform, {{}, 8, {4, 4}, {{}, Hertz(5e9)}}).value_or("").starts_with("frequency"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
