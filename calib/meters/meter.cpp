#include "calib/meters/meter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "calib/meters/sysfs.hpp"

namespace joulecast {
namespace {

struct Candidate {
  std::string_view name;
  std::unique_ptr<Meter> (*open)();
};

std::unique_ptr<Meter> open_papi_on_real_sysfs(const std::string& component) {
  if (sysfs() != "/sys") throw MeterError("PAPI cannot read JOULECAST_SYSFS");
  return open_papi(component);
}

constexpr std::array<Candidate, 4> candidates = {{
    {"papi-powercap", [] { return open_papi_on_real_sysfs("powercap"); }},
    {"papi-rapl", [] { return open_papi_on_real_sysfs("rapl"); }},
    {"powercap", open_powercap},
    {"perf", open_perf},
}};

/// A package always draws power, and its counter ticks every millisecond. Some virtual machines show one that stands
/// still, which would read as 0 J. So does DRAM where the board does not meter it; such channels are left out.
class CheckedMeter : public Meter {
 public:
  explicit CheckedMeter(std::unique_ptr<Meter> meter) : meter_(std::move(meter)) {
    const std::vector<std::uint64_t> before = meter_->read();
    std::vector<std::uint64_t> after = before;
    const auto moves = [&](Domain domain) {
      for (std::size_t i = 0; i < before.size(); ++i) {
        if (meter_->channels[i].domain == domain && after[i] == before[i]) return false;
      }
      return true;
    };
    for (int tries = 0; tries < 100 && !(moves(Domain::package) && moves(Domain::dram)); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      after = meter_->read();
    }
    if (!moves(Domain::package)) throw MeterError("its package counter does not move");
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (!moves(meter_->channels[i].domain)) continue;
      kept_.push_back(i);
      channels.push_back(meter_->channels[i]);
    }
  }

  std::vector<std::uint64_t> read() override {
    const std::vector<std::uint64_t> all = meter_->read();
    std::vector<std::uint64_t> counts(kept_.size());
    std::ranges::transform(kept_, counts.begin(), [&](std::size_t i) { return all[i]; });
    return counts;
  }

 private:
  std::unique_ptr<Meter> meter_;
  std::vector<std::size_t> kept_;
};

}  // namespace

std::unique_ptr<Meter> open_meter() {
  const char* const variable = std::getenv("JOULECAST_METER");
  const std::string_view wanted = variable == nullptr ? "" : variable;
  std::vector<std::string> reasons;
  std::vector<std::string_view> names;
  for (const Candidate& candidate : candidates) {
    names.push_back(candidate.name);
    if (!wanted.empty() && wanted != candidate.name) continue;
    try {
      auto meter = std::make_unique<CheckedMeter>(candidate.open());
      meter->name = candidate.name;
      return meter;
    } catch (const MeterError& error) {
      reasons.push_back(fmt::format("  {}: {}", candidate.name, error.what()));
    }
  }
  if (reasons.empty()) throw MeterError(fmt::format("JOULECAST_METER must be one of: {}", fmt::join(names, ", ")));
  throw MeterError(fmt::format("no energy meter works here\n{}", fmt::join(reasons, "\n")));
}

}  // namespace joulecast
