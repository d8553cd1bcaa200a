// Bad input, through the real program: one message with file, line and remedy, status 2, and nothing written.
#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <numeric>

#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

const std::string good = "platform: marconi-a3\nkernel: ime\nn: 100\nranks: 4\n";

struct Fixture : Sandbox {
  void check_command(const std::string& arguments, const std::string& message) const {
    const Output output = run("joulecast " + arguments);
    BOOST_TEST(output.status == 2, arguments << ": " << output.err);
    BOOST_TEST(output.out.empty());
    BOOST_TEST(std::ranges::count(output.err, '\n') == 1, output.err);
    check_contains(output.err, message);
    BOOST_TEST(!std::filesystem::exists(path("results")));
  }

  void check_scenario(const std::string& text, const std::string& message) const {
    write("study.yaml", text);
    check_command("simulate study.yaml", message);
  }
};

std::string list_to(int last) {
  std::vector<int> values(last);
  std::ranges::iota(values, 1);
  return fmt::format("[{}]\n", fmt::join(values, ", "));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(bad_input_test, Fixture)

BOOST_AUTO_TEST_CASE(keys) {
  check_scenario("platform: marconi-a3\nkernel: ime\nrank: 4\n",
                 R"(study.yaml:3: unknown key "rank"; did you mean "ranks"?)");
  check_scenario(good + "colour: red\n", "study.yaml:5: unknown key \"colour\"; use one of: format, kind, platform");
  check_scenario(good + "n: 200\n", "study.yaml:5: \"n\" is already given on line 3");
  check_scenario("platform: marconi-a3\nkernel: ime\nranks: 4\n",
                 R"(study.yaml:1: "n" is missing; add a line like "n: 8640")");
}

BOOST_AUTO_TEST_CASE(values) {
  check_scenario(good + "power_cap: 100\n", R"(study.yaml:5: power_cap: "100" has no unit; write "100 W")");
  check_scenario(good + "frequency:\n  - auto\n  - 2.1\n", "study.yaml:7: frequency: \"2.1\" has no unit");
  check_scenario(good + "block:\n", "study.yaml:5: block: has no value");
  check_scenario(good + "block: []\n", "study.yaml:5: block: the list is empty");
  check_scenario(good + "block: [[1]]\n", "study.yaml:5: block: expected a single value");
  check_scenario(good + "kind: schedul\n", "study.yaml:5: kind: unknown kind");
  check_scenario("platform: marconi-a3\nkernel: pdgsev\n",
                 "study.yaml:2: kernel: unknown kernel \"pdgsev\"; did you mean");
}

BOOST_AUTO_TEST_CASE(a_thousands_separator_in_a_list_is_not_taken_for_two_numbers) {
  check_scenario("platform: marconi-a3\nkernel: ime\nn: [8,640, 17,280]\nranks: 4\n", "study.yaml:3: n: \"8,640\"");
  check_scenario(good + "frequency: [2,1 GHz]\n", "study.yaml:5: frequency: \"2\" has no unit");
}

BOOST_AUTO_TEST_CASE(platforms) {
  check_scenario("platform: nowhere.yaml\n", "study.yaml:1: platform: there is no file nowhere.yaml");
  write("site.yaml", "nodes: 4\nnode:\n  sockets: 2\n");
  check_scenario("platform: site.yaml\n", "site.yaml:2: node: node.memory is missing");
}

BOOST_AUTO_TEST_CASE(limits) {
  check_scenario("platform: marconi-a3\nkernel: ime\nn: 100\nranks: 1000000\n",
                 "study.yaml:4: ranks: \"1000000\" is out of range; use 1 to 16384");
  check_scenario("platform: marconi-a3\nkernel: ime\nn: " + list_to(3000) + "ranks: " + list_to(2000),
                 "study.yaml:3: n: the lists multiply to 6000000 configurations (3000 n x 2000 ranks), over the limit");
  check_scenario(good + "# " + std::string(1'000'000, 'x'), "study.yaml: is over the limit of 1 MB");
  check_scenario(good + "block: " + std::string(100'000, '['), "not valid YAML");
  check_command("simulate /dev/zero", "over the limit of 1 MB");
}

BOOST_AUTO_TEST_CASE(files) {
  check_scenario("", "study.yaml:1: the file is empty");
  check_scenario("platform: marconi-a3\nn: [1, 2\nranks: 4\n", "study.yaml:3: not valid YAML");
  check_scenario(good + "---\n" + good, "study.yaml:6: a second document");
  check_command("simulate absent.yaml", "absent.yaml: cannot be read: No such file");
  check_command("simulate tmp", "tmp: is a folder");
}

BOOST_AUTO_TEST_CASE(command_lines) {
  write("study.yaml", good);
  write("other/study.yaml", good);
  check_command("simulate study.yaml --fidelity ful", R"(--fidelity: unknown fidelity "ful"; did you mean "full"?)");
  check_command("simulate study.yaml --jobs 0", "--jobs: \"0\" is out of range");
  check_command("simulate study.yaml -o study.yaml", "cannot write here");
  check_command("simulate study.yaml other/study.yaml", "would overwrite");
  check_command("simulate study.yaml absent.yaml", "absent.yaml");
  check_command("simulat", "see --help");
  check_command("export marconi-a3 --ranks 4 --placement 30+0 -o out", "a socket has only 24 cores");
  check_command("platforms marconi-a2", "did you mean \"marconi-a3\"?");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
