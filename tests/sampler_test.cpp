// The sampler's arithmetic, with made-up delays in place of SimGrid.
#include "sim/engine/sampler.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "kernels/messenger.hpp"
#include "kernels/seam.hpp"
#include "sim/engine/step_load.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

constexpr long step_count = 100'000;
constexpr double busy = 1e-3;

/// Each step is 1 ms of arithmetic on the paper platform, and as many messages as a large run has.
class EvenKernel : public Kernel {
 public:
  EvenKernel() : Kernel({WorkClass::dense, {}, {}, {{step_count}}}) {}

  std::unique_ptr<Steps> steps(Seam& seam, Messenger& /*messenger*/) const override {
    return std::make_unique<EvenSteps>(seam);
  }
  std::unique_ptr<Solver> solver(Machine& /*machine*/, Messenger& /*messenger*/, System& /*system*/) const override {
    throw std::logic_error("the sampler needs no solver");
  }

 private:
  struct EvenSteps : Steps {
    explicit EvenSteps(Seam& into) : seam(into) {}
    void step(int /*phase*/, long /*index*/) override {
      seam.state({WorkClass::dense, Precision::double_precision, Flops(1e7), {}, {}});
      seam.tally().messages += 2000;
    }
    Seam& seam;
  };
};

struct Fixture : PaperPlatform {
  /// `delay` gives a step's delay from how far into the run it is.
  Prediction predict(const std::function<double(double)>& delay) {
    return predict_all({{}}, [&](double position, double /*work*/) { return delay(position); }).at(0);
  }

  /// Here it is also told how long the step works.
  std::vector<Prediction> predict_all(const std::vector<Throttle>& throttles,
                                      const std::function<double(double, double)>& delay) {
    const Layout layout(1, {1, 0});
    Caches caches(platform, layout);
    windows = 0;
    const auto simulate_window = [&](const Window& window) {
      ++windows;
      std::vector<StepEnd> ends;
      Seconds now;
      const double work = busy / window.points.front().speed;
      for (long step = window.first; step < window.first + window.steps; ++step) {
        ends.push_back({now += Seconds(work + delay((static_cast<double>(step) + 0.5) / step_count, work))});
      }
      return ends;
    };
    return sample(EvenKernel(), platform, layout, throttles, caches, {simulate_window, {}});
  }

  int windows = 0;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sampler_test, Fixture)

BOOST_AUTO_TEST_CASE(a_straight_delay_is_integrated_exactly_from_few_windows) {
  const Prediction prediction = predict([](double x) { return 2e-4 * (1 - x); });
  BOOST_TEST(prediction.bill.time.value == 110.0, boost::test_tools::tolerance(1e-6));
  BOOST_TEST(prediction.bill.package.value == 75 * 110 + 1e12 * 1e-9, boost::test_tools::tolerance(1e-6));
  BOOST_TEST(windows <= 6);
}

BOOST_AUTO_TEST_CASE(a_bend_draws_more_windows) {
  const Prediction prediction = predict([](double x) { return x < 0.6 ? 2e-3 : 0; });
  BOOST_TEST(prediction.bill.time.value == 220.0, boost::test_tools::tolerance(0.02));
  BOOST_TEST(windows > 8);
}

BOOST_AUTO_TEST_CASE(the_error_estimate_covers_noise_without_being_idle) {
  std::mt19937 engine(5);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  int covered = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Prediction prediction = predict([&](double) { return std::normal_distribution(3e-3, 3e-4)(engine); });
    covered += std::abs(prediction.bill.time.value / 400 - 1) <= prediction.sampling_error ? 1 : 0;
    BOOST_TEST(prediction.sampling_error < 0.04);
  }
  BOOST_TEST(covered >= 180);
}

BOOST_AUTO_TEST_CASE(many_clocks_cost_a_few_repeats_of_the_plain_runs_windows) {
  const auto delay = [](double /*position*/, double work) { return 2e-4 + work / 2; };
  std::ignore = predict_all({{}}, delay);
  const int plain_windows = windows;
  std::vector<Throttle> clocks;
  for (int megahertz = 1000; megahertz <= 2000; megahertz += 20) clocks.push_back({{}, Hertz(1e6 * megahertz)});
  const std::vector<Prediction> predictions = predict_all(clocks, delay);
  BOOST_TEST(windows == 3 * plain_windows);
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    BOOST_TEST(predictions[i].bill.time.value == 20 + 150 * (Hertz(2e9) / clocks[i].frequency.value_or(Hertz())),
               boost::test_tools::tolerance(1e-6));
  }
}

BOOST_AUTO_TEST_CASE(windows_that_are_lucky_at_a_lower_clock_make_no_run_faster) {
  const auto delay = [](double /*position*/, double work) { return work > 1.1 * busy ? 0.09 : 0.1; };
  const auto predictions = predict_all({{}, {{}, Hertz(1.8e9)}, {{}, Hertz(1e9)}}, delay);
  BOOST_TEST(std::ranges::is_sorted(predictions, {},
                                    [](const Prediction& each) { return std::round(1e3 * each.bill.time.value); }));
}

BOOST_AUTO_TEST_CASE(ranks_that_finish_early_leave_their_bandwidth_to_the_others) {
  // Four ranks share 20 GB/s until three have moved their 5 GB; the fourth moves its other 10 GB at its own 10 GB/s.
  const Layout layout(4, {4, 0});
  StepLoad load(platform, layout);
  for (int rank = 0; rank < 4; ++rank) load.add(rank, WorkClass::streaming, {{}, {}, Bytes(rank == 0 ? 15e9 : 5e9)});
  const std::vector points(2, operating_point(platform, platform.clock.base));
  BOOST_TEST(load.busy_time(points).value == 2.0, boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
