// Runs the built programs as a user does.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace joulecast::testing {

using Json = nlohmann::json;

struct Output {
  int status;
  std::string out;
  std::string err;
  double cpu_seconds;  // with all descendants
  double wall_seconds;
  double peak_bytes;  // of the largest process

  /// Throws, with the messages, if standard output is not JSON.
  [[nodiscard]] Json json() const;
};

/// A temporary folder in which commands run, with the built programs on their PATH.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  /// Runs a bash command line.
  [[nodiscard]] Output run(const std::string& command) const;
  /// Likewise, and throws with its messages if it fails.
  Output must_run(const std::string& command) const;  // NOLINT(modernize-use-nodiscard)

  /// The rows of a scenario; the platform is marconi-a3 unless it names one.
  [[nodiscard]] Json simulate(const std::string& scenario, const std::string& fidelity = "sampled") const;

  /// joulecast-kernel under mpirun.
  [[nodiscard]] Output native(int ranks, const std::string& arguments) const;

  /// joulecast-kernel-smpi under the smpirun command that "joulecast export" prints for marconi-a3.
  [[nodiscard]] Output smpirun(int ranks, const std::string& placement, const std::string& arguments) const;

 private:
  std::filesystem::path folder_;
};

inline double number(const Json& row, const char* column) { return row.at(column).get<double>(); }

std::string read_file(const std::filesystem::path& path);

inline bool contains(const std::string& text, const std::string& part) { return text.contains(part); }

}  // namespace joulecast::testing
