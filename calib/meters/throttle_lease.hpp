// A cap and a clock on this node, for as long as any process holds them.
//
// The first holder saves the node's settings to a file before it changes them. Each holder keeps a shared lock on that
// file, and the last to leave restores the settings. If it is killed, a detached guardian does; if that is killed too,
// the file stays for restore_node() or the next lease. It lies in /run/lock, which a boot clears, as it does the
// settings.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "sim/model/run.hpp"

namespace joulecast {

class ThrottleLease {
 public:
  /// Forks, so the process must have one thread. Throws std::runtime_error, and the node is then as it was.
  /// With `for_dvfs`, its programs may move the limits of the clocks, and those are restored too.
  explicit ThrottleLease(const Throttle& throttle, bool for_dvfs = false);
  ThrottleLease(const ThrottleLease&) = delete;
  ThrottleLease& operator=(const ThrottleLease&) = delete;
  /// Leaves restoring to the guardian, unless release() was called.
  ~ThrottleLease() = default;

  /// What the node has been set to.
  [[nodiscard]] const Throttle& throttle() const { return throttle_; }

  /// Throws std::runtime_error if the settings cannot be restored.
  void release();

  /// An open file, with which its lock ends.
  class Lock {
   public:
    explicit Lock(const std::filesystem::path& path);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

    /// Takes a shared lock, which programs that this process starts keep if it is killed.
    void share() const;

    /// With an operation of flock().
    [[nodiscard]] bool take(int operation) const;

   private:
    int descriptor_;
  };

 private:
  Throttle throttle_;
  std::optional<Lock> share_;
};

enum class Restoration : std::uint8_t { not_needed, done, still_held };

/// Takes back what a lease has left behind. Throws std::runtime_error.
Restoration restore_node();

/// Whether a lease is held, or has left its settings behind.
bool is_node_throttled();

/// The variables in which a lease's holder tells the programs that it starts what is set.
inline constexpr const char* power_cap_variable = "JOULECAST_POWER_CAP";
inline constexpr const char* frequency_variable = "JOULECAST_FREQUENCY";
inline constexpr const char* dvfs_variable = "JOULECAST_DVFS";

}  // namespace joulecast
