#include "tests/support/programs.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "sim/io/files.hpp"

namespace joulecast::testing {
namespace {

/// Shared memory within a node, and everything else on loopback. No test sees this machine's GPUs.
constexpr const char* mpi_settings =
    "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader "
    "OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo JOULECAST_GPU_METER=none CUDA_VISIBLE_DEVICES=";

double seconds(timeval time) { return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec); }

}  // namespace

Json Output::json() const {
  Json parsed = Json::parse(out, nullptr, false);
  if (parsed.is_discarded()) throw std::runtime_error(fmt::format("status {}, and no JSON:\n{}{}", status, out, err));
  return parsed;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << open_input(path).rdbuf();
  return text.str();
}

Sandbox::Sandbox() {
  std::string name = std::filesystem::temp_directory_path() / "joulecast-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
  std::filesystem::create_directory(folder_ / "tmp");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories(path(name).parent_path());
  replace_file(path(name), content);
}

std::string Sandbox::read(const std::string& name) const { return read_file(path(name)); }

Output Sandbox::run(const std::string& command) const {
  std::array<std::string, 3> words = {
      "/bin/bash", "-c",
      fmt::format("cd '{0}'; export PATH='{1}':$PATH TMPDIR='{0}/tmp'; exec </dev/null >.out 2>.err\n{2}\n{3}",
                  folder_.string(), JOULECAST_BIN, mpi_settings, command)};
  const std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0) {
    throw std::runtime_error("cannot start bash");
  }
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read(".out"),
          read(".err"),
          seconds(usage.ru_utime) + seconds(usage.ru_stime),
          wall.count(),
          1024 * static_cast<double>(usage.ru_maxrss)};
}

Output Sandbox::must_run(const std::string& command) const {
  Output output = run(command);
  if (output.status != 0) throw std::runtime_error(command + "\n" + output.out + output.err);
  return output;
}

Json Sandbox::simulate(const std::string& scenario, const std::string& fidelity) const {
  write("study.yaml", (contains(scenario, "platform:") ? "" : "platform: marconi-a3\n") + scenario);
  return run("joulecast simulate study.yaml --format json --fidelity " + fidelity).json();
}

Output Sandbox::native(int ranks, const std::string& arguments) const {
  return run(fmt::format("mpirun --oversubscribe -np {} joulecast-kernel {}", ranks, arguments));
}

Output Sandbox::smpirun(int ranks, const std::string& placement, const std::string& arguments) const {
  const Output exported =
      run(fmt::format("joulecast export marconi-a3 --ranks {} --placement {} -o smpi", ranks, placement));
  const std::string program = "joulecast-kernel-smpi";
  return run(fmt::format("{}{} {}", exported.out.substr(0, exported.out.rfind(program)), program, arguments));
}

}  // namespace joulecast::testing
