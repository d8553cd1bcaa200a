// Child processes that cannot outlive their parent, and whose input and output touch no disk.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <cstddef>
#include <functional>
#include <list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/memory_file.hpp"

namespace joulecast {

class ProcessPool {
 public:
  struct Exit {
    std::size_t id;
    int status;  // where `signal` is 0
    int signal;
    std::string output;
    std::string errors;
  };

  /// Holds back SIGINT, SIGTERM and SIGHUP while it exists; interruption() tells of them.
  ProcessPool();
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;
  /// Ends the children that are left.
  ~ProcessPool();

  void start(std::size_t id, std::vector<std::string> command, std::string_view input);
  [[nodiscard]] std::size_t running() const { return children_.size(); }

  /// Returns the children that have ended; none after `patience`, or on an interruption.
  std::vector<Exit> wait(std::chrono::milliseconds patience);

  /// The signal that asked this process to stop, or 0.
  [[nodiscard]] int interruption() const { return interruption_; }

 private:
  struct Child {
    std::size_t id = 0;
    pid_t pid = 0;
    MemoryFile output;
    MemoryFile errors;
  };

  sigset_t awaited_{};
  sigset_t earlier_mask_{};
  std::list<Child> children_;
  int interruption_ = 0;
};

/// A signal has asked this process to stop.
struct Interrupted : std::runtime_error {
  explicit Interrupted(int number) : std::runtime_error("interrupted"), signal(number) {}
  int signal;
};

/// Runs one child, and calls `tick` a few times a second. Throws Interrupted.
ProcessPool::Exit run_to_end(std::vector<std::string> command, std::string_view input = {},
                             const std::function<void()>& tick = {});

}  // namespace joulecast
