// The keys of a scenario that give signals and windows; docs/signals.md describes them. All throw InputError.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/io/yaml_file.hpp"
#include "sim/schedule/signals/signal.hpp"

namespace joulecast {

struct SignalContext {
  std::filesystem::path folder;
  TimeZone zone;
  std::vector<DailyWindow> windows;
};

std::vector<DailyWindow> read_windows(const YamlValue& entry);

/// Whether a list is one daily profile, and not several signals to sweep.
bool is_daily_profile(const YamlValue& entry);

/// Null for "none".
SignalPointer read_signal(const YamlValue& item, SignalKind kind, const SignalContext& context);

}  // namespace joulecast
