#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/test/unit_test.hpp>
#include <regex>

#include "sim/model/parameters.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

struct Fixture : PaperPlatform {
  [[nodiscard]] std::string refusal(const std::string& text) const {
    write("site.yaml", text);
    return complaint_of([&] { read_platform(path("site.yaml")); });
  }
};

bool may_be_left_out(const std::string& key) {
  return key.starts_with("shutdown.") || key.starts_with("clock.switch_") || key == "clock.shared_by";
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(platform_file_test, Fixture)

BOOST_AUTO_TEST_CASE(marconi_has_the_published_node_and_a_source_for_what_is_not_assumed) {
  const Platform marconi = read_platform(find_platform("marconi-a3"));
  BOOST_TEST(marconi.nodes == 3188);
  BOOST_TEST(marconi.node.sockets * marconi.socket.cores == 48);
  BOOST_TEST(marconi.clock.base.value == 2.1e9);
  BOOST_TEST(marconi.provenance.size() == parameters_of(marconi).size());
  BOOST_TEST((marconi.provenance.at("power.core").standing == Standing::measured));
  BOOST_TEST((marconi.provenance.at("dense.rate").standing == Standing::assumed));
  BOOST_TEST(!marconi.provenance.at("dense.rate").interval);
  BOOST_TEST((marconi.provenance.at("socket.tdp").standing == Standing::assumed));
}

BOOST_AUTO_TEST_CASE(a_base_is_found_beside_the_file_and_an_override_is_assumed) {
  write("site/small.yaml", "nodes: 4\nbase: marconi-a3\n");
  write("site/slow.yaml", "base: small.yaml\nnetwork:\n  bandwidth: 10 Gbit/s\n");
  const Platform slow = read_platform(path("site/slow.yaml"));
  BOOST_TEST(slow.name == "slow");
  BOOST_TEST(slow.nodes == 4);
  BOOST_TEST(slow.network.bandwidth.value == 1.25e9);
  BOOST_TEST((slow.provenance.at("network.bandwidth").standing == Standing::assumed));
  BOOST_TEST((slow.provenance.at("network.latency").standing == Standing::published));
}

BOOST_AUTO_TEST_CASE(a_written_platform_reads_back_the_same_whatever_its_texts_hold) {
  Platform written = marconi();
  written.description = "a: [b] # \"c\"";
  written.provenance["nodes"].source = "}, \\ '&x";
  write("copy.yaml", platform_text(written));
  const Platform copy = read_platform(path("copy.yaml"));
  BOOST_TEST(copy.description == written.description);
  BOOST_TEST(copy.calibrated.value_or(Calibration()).ranks.most == 256);
  for (const Parameter& parameter : parameters_of(written)) {
    const Provenance& provenance = copy.provenance.at(parameter.key);
    BOOST_TEST(parameter.get(copy) == parameter.get(written), boost::test_tools::tolerance(1e-8));
    BOOST_TEST((provenance.standing == written.provenance.at(parameter.key).standing));
    BOOST_TEST(provenance.source == written.provenance.at(parameter.key).source);
    BOOST_TEST(provenance.interval.has_value() == (provenance.standing == Standing::measured));
  }
}

BOOST_AUTO_TEST_CASE(no_value_has_a_default_but_those_of_shutdown_dvfs_and_sparse_work) {
  for (const Parameter& parameter : parameters_of(platform)) {
    const std::size_t point = parameter.key.find('.');
    if (point == std::string::npos || may_be_left_out(parameter.key) || parameter.key.starts_with("sparse.") ||
        parameter.key.starts_with("programs."))
      continue;
    const std::regex entry(fmt::format(R"((\n{}: \{{(.*, )?){}: [^,}}]*,? ?)", parameter.key.substr(0, point),
                                       parameter.key.substr(point + 1)));
    check_contains(refusal(std::regex_replace(paper_platform_text, entry, "$1")), parameter.key + " is missing");
  }
  check_contains(refusal(boost::replace_first_copy(paper_platform_text, "idle: 30 W, ", "")),
                 "site.yaml:8: power: power.idle");
}

BOOST_AUTO_TEST_CASE(a_file_without_shutdown_and_dvfs_opens_with_those_of_taurus_as_assumed) {
  write("site.yaml", paper_platform_text);
  const Platform site = read_platform(path("site.yaml"));
  const Platform taurus = read_platform(find_platform("taurus"));
  for (const Parameter& parameter : parameters()) {
    if (!may_be_left_out(parameter.key)) continue;
    BOOST_TEST(parameter.get(site) == parameter.get(taurus));
    BOOST_TEST((site.provenance.at(parameter.key).standing == Standing::assumed));
  }
}

BOOST_AUTO_TEST_CASE(a_file_without_sparse_values_opens_with_some_that_follow_its_others) {
  BOOST_TEST(platform.programs.blas_speedup == 1);
  BOOST_TEST(platform.programs.plain_speedup == 1);
  BOOST_TEST(platform.sparse.rate.value == 2e9);
  BOOST_TEST(platform.sparse.energy_per_flop.value == platform.streaming.energy_per_flop.value);
  BOOST_TEST((platform.provenance.at("sparse.rate").standing == Standing::assumed));
}

BOOST_AUTO_TEST_CASE(faults_name_their_line) {
  const std::string base = "base: marconi-a3\n";
  check_contains(refusal(base + "power:\n  idle: 44\n"), R"(site.yaml:3: power.idle: "44" has no unit; write "44 W")");
  check_contains(refusal(base + "power:\n  idel: 44 W\n"),
                 R"(site.yaml:3: power: unknown key "idel"; did you mean "idle"?)");
  check_contains(refusal(base + "dense:\n  rate: 0 Gflop/s\n"),
                 "site.yaml:3: dense.rate: \"0 Gflop/s\" is out of range");
  check_contains(refusal(base + "power:\n  idle: 60 W\n"),
                 "site.yaml:3: power.idle: power.awake may not be below power.idle");
  check_contains(refusal(base + "nodes: {value: 4, standing: measured}\n"),
                 "site.yaml:2: nodes: a measured value needs");
  check_contains(refusal(base + "format: 2\n"), "needs a newer joulecast");
  check_contains(refusal("base: site.yaml\n"), "site.yaml:1: base: the bases form a loop");
  check_contains(refusal("base: marconi\n"),
                 "use one of: a30-cluster, cresco6, generic, harpertown, icelake, marconi-a3");
  check_contains(refusal(base + "nodes: {value: 4, interval: [5, 3]}\n"),
                 "site.yaml:2: nodes.interval: expected [lowest");
}

BOOST_AUTO_TEST_CASE(the_manual_lists_every_parameter) {
  const std::string manual = read_file(JOULECAST_SOURCE "/docs/platforms.md");
  for (const Parameter& parameter : parameters())
    BOOST_TEST(contains(manual, "`" + parameter.key + "`"), parameter.key);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
