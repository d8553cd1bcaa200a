// The one declaration of each platform parameter. Reading, writing and showing a platform all go through it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/platform.hpp"

namespace joulecast {

enum class Dimension : std::uint8_t {
  count,
  ratio,
  percentage,
  time,
  frequency,
  power,
  energy,
  size,
  bandwidth,
  flop_rate,
  energy_per_byte,
  energy_per_flop,
};

/// What a fit can learn a value from.
enum class Evidence : std::uint8_t {
  none,
  run_time,
  full_nodes,
  ping_pong,
  energy,
  throttles,   // runs under several caps or clocks
  set_clocks,  // runs at a set clock, beside runs at none
};

/// What is assumed where a file has no value. It may depend on those that have no fallback.
struct Fallback {
  std::function<double(const Platform&)> value;
  const char* source;
};

struct Parameter {
  std::string key;  // section.name, as in a platform file
  std::string_view help;
  Dimension dimension;
  double min;  // SI, inclusive
  double max;
  Evidence evidence;
  std::function<double(const Platform&)> get;
  std::function<void(Platform&, double)> set;
  std::optional<Fallback> fallback{};

  [[nodiscard]] bool is_of_gpu() const { return key.starts_with("gpu."); }
};

const std::vector<Parameter>& parameters();

/// Without those of GPUs, unless it has some.
std::span<const Parameter> parameters_of(const Platform& platform);

/// `key` must be one of theirs.
const Parameter& parameter_named(std::string_view key);

/// Two values that cannot both be right: `key` may not be below `lower_key`.
struct Contradiction {
  std::string key;
  std::string lower_key;
};

std::span<const Contradiction> orderings();
std::optional<Contradiction> find_contradiction(const Platform& platform);

/// How many of the platform's values have this standing.
int count_values(const Platform& platform, Standing standing);

}  // namespace joulecast
