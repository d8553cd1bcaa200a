// Progress on standard error: a bar on a terminal, and a line now and then in a log.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "sim/sweep/sweep.hpp"

namespace joulecast {

/// A line for the user, beside the results.
void say(const std::string& text);

class ProgressBar {
 public:
  explicit ProgressBar(std::string title);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Erases the bar.
  ~ProgressBar();

  void show(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  std::string title_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_line_ = start_;
  double share_ = 0;
  std::chrono::duration<double> expected_total_{};
};

/// A bar for each of several stages in turn.
class StagedProgress {
 public:
  void show(const std::string& stage, const Progress& progress);
  void clear() { bar_.reset(); }

  /// They keep a reference to this object.
  Workers workers(std::optional<int> jobs);

 private:
  std::string stage_;
  std::optional<ProgressBar> bar_;
};

}  // namespace joulecast
