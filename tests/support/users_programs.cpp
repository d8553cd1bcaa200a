#include "tests/support/users_programs.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace joulecast::testing {

void build_program(const Sandbox& sandbox, const std::string& compiler, const std::string& source,
                   const std::string& name, const std::string& options) {
  sandbox.must_run(
      fmt::format("{} -O1 '{}/tests/programs/{}' -o {} {}", compiler, JOULECAST_SOURCE, source, name, options));
}

void write_hpcc_input(const Sandbox& sandbox, int n, int rows, int columns) {
  sandbox.write(
      "hpccinf.txt",
      fmt::format("\n\nHPL.out\n8\n1\n{}\n1\n80\n0\n1\n{}\n{}\n16.0\n1\n2\n1\n4\n1\n2\n1\n1\n1\n1\n1\n1\n2\n64\n0\n0\n"
                  "1\n8\n\n0\n0\n0\n0\n",
                  n, rows, columns));
}

double hpcc_figure(const Sandbox& sandbox, const std::string& name) {
  const std::string text = sandbox.read("hpccoutf.txt");
  const std::size_t start = text.rfind("\n" + name + "=");
  if (start == std::string::npos) throw std::runtime_error("hpcc gave no " + name);
  return std::stod(text.substr(start + name.size() + 2));
}

}  // namespace joulecast::testing
