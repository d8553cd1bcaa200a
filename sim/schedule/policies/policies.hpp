// The scheduling policies; docs/policies.md describes them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "sim/schedule/forecast.hpp"
#include "sim/schedule/machine.hpp"

namespace joulecast {

/// What a policy is told, beside the state of the machine.
struct Brief {
  Seconds max_delay = day;
  Instant start{};
  SignalPointer windows{};       // 1 within them, else 0
  std::vector<bool> is_green{};  // of each queue
  Forecast forecast{};           // of what it is to save
};

using PolicyPointer = std::unique_ptr<Policy>;

PolicyPointer recorded_policy(Machine& machine, const Brief& brief);
PolicyPointer fcfs_policy(Machine& machine, const Brief& brief);
PolicyPointer easy_policy(Machine& machine, const Brief& brief);
PolicyPointer conservative_policy(Machine& machine, const Brief& brief);
PolicyPointer green_window_policy(Machine& machine, const Brief& brief);
PolicyPointer pausing_planner(Machine& machine, const Brief& brief);
PolicyPointer timing_planner(Machine& machine, const Brief& brief);

/// At a higher cost, resumes eat more than suspending jobs saves.
inline constexpr Seconds dearest_useful_resume = 3 * minute;

inline PolicyPointer planning_policy(Machine& machine, const Brief& brief) {
  return (machine.cluster().suspend_cost.value_or(never) <= dearest_useful_resume ? pausing_planner : timing_planner)(
      machine, brief);
}

/// What a policy moves work for.
enum class Aim : std::uint8_t { replay, none, windows, carbon, cost };

struct PolicyKind {
  std::string_view name;
  Aim aim;
  PolicyPointer (*make)(Machine&, const Brief&);

  [[nodiscard]] bool plans() const { return aim == Aim::carbon || aim == Aim::cost; }
  [[nodiscard]] bool moves_work() const { return plans() || aim == Aim::windows; }
};

inline constexpr std::array<PolicyKind, 7> policy_kinds = {{
    {"recorded", Aim::replay, recorded_policy},
    {"fcfs", Aim::none, fcfs_policy},
    {"easy", Aim::none, easy_policy},
    {"conservative", Aim::none, conservative_policy},
    {"green-window", Aim::windows, green_window_policy},
    {"least-carbon", Aim::carbon, planning_policy},
    {"least-cost", Aim::cost, planning_policy},
}};

/// Savings are counted against it.
inline constexpr const PolicyKind* baseline_policy = &policy_kinds[2];

}  // namespace joulecast
