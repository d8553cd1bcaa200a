#include "apps/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace joulecast {
namespace {

constexpr int bar_width = 20;
constexpr std::chrono::seconds log_interval(10);

std::string rounded(std::chrono::duration<double> duration) {
  const long seconds = std::lround(std::ceil(duration.count()));
  if (seconds < 120) return fmt::format("{} s", seconds);
  return seconds < 7200 ? fmt::format("{} min", (seconds + 30) / 60) : fmt::format("{:.1f} h", duration.count() / 3600);
}

}  // namespace

void say(const std::string& text) { fmt::print(stderr, "{}\n", text); }

ProgressBar::ProgressBar(std::string title) : title_(std::move(title)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::show(const Progress& progress) {
  if (progress.total == 0) return;
  const auto now = Clock::now();
  const std::chrono::duration<double> elapsed = now - start_;
  // The estimate changes when a run ends; in between, it counts down.
  if (std::exchange(share_, progress.share) != progress.share) expected_total_ = elapsed / progress.share;
  const std::string time = expected_total_ > elapsed ? fmt::format("about {} left", rounded(expected_total_ - elapsed))
                                                     : rounded(elapsed) + " so far";
  if (on_terminal_) {
    const auto filled = static_cast<std::size_t>(std::clamp(progress.share, 0.0, 1.0) * bar_width);
    fmt::print(stderr, "\r{:.20} [{:<{}}] {}/{}, {}\033[K", title_, std::string(filled, '#'), bar_width,
               progress.finished, progress.total, time);
  } else if (now - last_line_ >= log_interval) {
    last_line_ = now;
    fmt::print(stderr, "{}: {}/{}, {}\n", title_, progress.finished, progress.total, time);
  }
}

void StagedProgress::show(const std::string& stage, const Progress& progress) {
  if (std::exchange(stage_, stage) != stage || !bar_) bar_.emplace(stage);
  bar_->show(progress);
}

Workers StagedProgress::workers(std::optional<int> jobs) {
  return {jobs.value_or(usable_cores()), std::bind_front(&StagedProgress::show, this)};
}

}  // namespace joulecast
