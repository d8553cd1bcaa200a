#include "calib/meters/throttle_lease.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <system_error>
#include <thread>

#include "calib/meters/node_settings.hpp"
#include "calib/meters/sysfs.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;
using Lock = ThrottleLease::Lock;

/// A folder that stands in for /sys has its own.
fs::path saved_file() { return (sysfs() == "/sys" ? "/run/lock" : sysfs()) / "joulecast-settings"; }

/// One process at a time deals with the saved file.
class Turn : Lock {
 public:
  Turn() : Lock(saved_file().parent_path() / ".") { std::ignore = take(LOCK_EX); }
};

/// A line with the cap and the clock, 0 for none; then one for each change.
void save(const SettingPlan& plan) {
  std::string text = fmt::format("{} {}\n", plan.throttle.power_cap.value_or(Watts()).value,
                                 plan.throttle.frequency.value_or(Hertz()).value);
  for (const SettingChange& change : plan.changes)
    text += fmt::format("{} {} {}\n", change.file.string(), change.before, change.after);
  // Anyone may write in that folder, so the file must be a new one, and not a link that waits there.
  const int descriptor = open(saved_file().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  const bool is_saved = descriptor >= 0 && write(descriptor, text.data(), text.size()) == std::ssize(text);
  const int error = errno;
  close(descriptor);
  if (is_saved) return;
  if (descriptor >= 0) fs::remove(saved_file());
  throw std::system_error(error, std::generic_category(), "cannot save the settings to " + saved_file().string());
}

SettingPlan saved_plan() {
  struct stat status{};
  if (lstat(saved_file().c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
    throw std::runtime_error(
        fmt::format(R"({} is not yours; its owner can run "joulecast restore")", saved_file().string()));
  }
  std::ifstream text(saved_file());
  SettingPlan plan;
  Watts cap;
  Hertz clock;
  text >> cap.value >> clock.value;
  if (cap > Watts()) plan.throttle.power_cap = cap;
  if (clock > Hertz()) plan.throttle.frequency = clock;
  for (SettingChange change{}; text >> change.file >> change.before >> change.after;) plan.changes.push_back(change);
  return plan;
}

Restoration restore_unless_held(const Turn& /*turn*/) {
  if (!is_node_throttled()) return Restoration::not_needed;
  const SettingPlan plan = saved_plan();
  if (!Lock(saved_file()).take(LOCK_EX | LOCK_NB)) return Restoration::still_held;
  undo_settings(plan.changes);
  fs::remove(saved_file());
  return Restoration::done;
}

/// mpirun follows its SIGTERM with a SIGKILL for the whole process group, and may leave no time in between.
void start_guardian() {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a guardian for the settings");
  if (child > 0) return;
  setsid();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(signal, SIG_IGN);
  closefrom(0);  // its parent's locks, and the pipes on which a launcher would wait for it
  try {
    while (restore_node() == Restoration::still_held) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the file stays, and its next reader says why
  }
  _exit(0);
}

}  // namespace

Lock::Lock(const fs::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), path.string());
}

Lock::~Lock() {
  flock(descriptor_, LOCK_UN);  // also for a daemon that has inherited it
  close(descriptor_);
}

void Lock::share() const {
  flock(descriptor_, LOCK_SH);
  fcntl(descriptor_, F_SETFD, 0);
}

bool Lock::take(int operation) const { return flock(descriptor_, operation) == 0; }

ThrottleLease::ThrottleLease(const Throttle& throttle, bool for_dvfs) {
  // Says what a machine without sysfs lacks, rather than that it has no place for a lock.
  if (!fs::exists(saved_file().parent_path())) plan_settings(throttle, for_dvfs);
  const Turn turn;
  const bool is_held = restore_unless_held(turn) == Restoration::still_held;
  const SettingPlan plan = is_held ? saved_plan() : plan_settings(throttle, for_dvfs);
  throttle_ = plan.throttle;
  if (is_held) {
    const auto is_clock = [](const SettingChange& change) { return change.file.filename() == "scaling_max_freq"; };
    if (throttle.power_cap != throttle_.power_cap || (for_dvfs && std::ranges::none_of(plan.changes, is_clock)) ||
        plan_settings({{}, throttle.frequency}).throttle.frequency != throttle_.frequency) {
      throw std::runtime_error("another program holds this node at another cap or clock; wait until it has ended");
    }
    share_.emplace(saved_file()).share();
    return;
  }
  save(plan);
  try {
    share_.emplace(saved_file()).share();
    start_guardian();
    apply_settings(plan.changes);
  } catch (const std::runtime_error&) {
    share_.reset();
    restore_unless_held(turn);
    throw;
  }
}

void ThrottleLease::release() {
  const Turn turn;
  share_.reset();
  restore_unless_held(turn);
}

Restoration restore_node() { return is_node_throttled() ? restore_unless_held(Turn()) : Restoration::not_needed; }

bool is_node_throttled() {
  std::error_code absent;
  return fs::exists(fs::symlink_status(saved_file(), absent));
}

}  // namespace joulecast
