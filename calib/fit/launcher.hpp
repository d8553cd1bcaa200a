// Starts MPI programs through the user's mpirun or srun. The programs pin their own ranks.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace joulecast {

class Launcher {
 public:
  /// `command` is a line for the shell, such as "srun -p debug". Throws InputError unless it calls one of the two.
  explicit Launcher(std::string command);

  [[nodiscard]] const std::string& command() const { return command_; }
  [[nodiscard]] bool is_srun() const { return is_srun_; }

  /// Runs one of our programs, and returns its output. Throws std::runtime_error with its messages, and Interrupted.
  [[nodiscard]] std::string run(int ranks, int ranks_per_node, std::vector<std::string> program,
                                const std::function<void()>& tick) const;

 private:
  std::string command_;
  bool is_srun_ = false;
};

}  // namespace joulecast
