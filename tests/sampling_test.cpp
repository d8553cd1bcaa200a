// `sampled` against `full`, on configurations small enough for a test. scripts/bench tries more and larger ones.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "tests/support/programs.hpp"
#include "tests/support/random_configuration.hpp"

namespace joulecast::testing {
namespace {

void check_sampling(const Sandbox& sandbox, const KernelTrio& kernels) {
  constexpr unsigned count = 36;
  std::vector<double> errors;
  unsigned covered = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const std::string scenario = random_scenario(kernels, seed, 300'000);
    const Json sampled = sandbox.simulate(scenario)[0];
    const Json full = sandbox.simulate(scenario, "full")[0];
    double error = 0;
    for (const char* column : {"time_s", "energy_j"}) {
      error = std::max(error, std::abs(sampled[column].get<double>() / full[column].get<double>() - 1));
    }
    BOOST_TEST(error <= 0.04, scenario << "is off by " << error);
    BOOST_TEST(full["sampling_error"] == 0);
    covered += error <= sampled["sampling_error"].get<double>() ? 1 : 0;
    errors.push_back(error);
  }
  std::ranges::sort(errors);
  BOOST_TEST(errors[count / 2] <= 0.015);
  BOOST_TEST(covered >= count * 85 / 100);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sampling_test, Sandbox)

BOOST_AUTO_TEST_CASE(sampled_agrees_with_full_and_knows_its_error) { check_sampling(*this, reference_kernels); }

BOOST_AUTO_TEST_CASE(and_so_it_does_on_the_variants) { check_sampling(*this, variant_kernels); }

BOOST_AUTO_TEST_CASE(and_on_the_sparse_kernels) { check_sampling(*this, sparse_kernels); }

BOOST_AUTO_TEST_CASE(a_short_run_is_simulated_whole) {
  const std::string scenario = "kernel: pdgesv\nn: 200\nranks: 6\n";
  const Json sampled = simulate(scenario)[0];
  BOOST_TEST(sampled["energy_j"] == simulate(scenario, "full")[0]["energy_j"]);
  BOOST_TEST(sampled["sampling_error"] == 0);
}

BOOST_AUTO_TEST_CASE(a_pipeline_that_never_settles_agrees_with_full_under_a_cap) {
  const std::string scenario = "kernel: pdgemm\nn: 2486\nranks: 529\nblock: 128\nplacement: 24+0\npower_cap: 98 W\n";
  const Json sampled = simulate(scenario)[0];
  BOOST_TEST(sampled["time_s"].get<double>() == simulate(scenario, "full")[0]["time_s"].get<double>(),
             boost::test_tools::tolerance(0.015));
  BOOST_TEST(sampled["sampling_error"] > 0);
}

BOOST_AUTO_TEST_CASE(a_ring_is_not_timed_while_it_drains) {
  const std::string scenario = "kernel: pdgemm\nn: 31866\nranks: 484\nblock: 128\nplacement: 24+0\n";
  BOOST_TEST(simulate(scenario)[0]["time_s"].get<double>() == simulate(scenario, "full")[0]["time_s"].get<double>(),
             boost::test_tools::tolerance(0.015));
}

BOOST_AUTO_TEST_CASE(a_tiny_problem_on_the_most_ranks_needs_no_real_library) {
  BOOST_TEST(simulate("kernel: pdgemm\nn: 40\nranks: 16384\n")[0]["status"] == "ok");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
