// How pdgemm-daemon broadcasts and when it lowers the clock: what a user asks for, and what the kernel makes of it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "sim/model/units.hpp"

namespace joulecast {

inline constexpr int max_chunks = 1024;  // of one panel

enum class BroadcastKind : std::uint8_t { binomial, pipeline };

enum class Dvfs : std::uint8_t {
  none,
  basic,    // the low clock for each broadcast, and the high one for each product
  grouped,  // the same for as many of them at a time as memory allows
};

struct Tuning {
  BroadcastKind broadcast = BroadcastKind::pipeline;
  std::optional<Bytes> chunk{};  // of a pipeline; none: tuned to the links
  Dvfs dvfs = Dvfs::none;
  double memory_threshold = 0.05;  // the share of a node's memory that the panels of a group may take

  friend auto operator<=>(const Tuning&, const Tuning&) = default;
};

/// The way from a rank to the next, while all ranks send at once.
struct Hop {
  Seconds latency;
  BytesPerSecond bandwidth;
};

/// The ranks that a rank sends to: `stride` after it, within its block of `stride * size` ranks, going round.
struct Ring {
  int size;
  int stride;

  [[nodiscard]] int next(int rank, int places = 1) const {
    const int round = size * stride;
    return rank - rank % round + (rank + (size + places) * stride) % round;
  }
};

struct Tuned {
  int group = 1;       // the panels that are broadcast, and then multiplied, at a time
  Bytes extra_memory;  // for their copies, on the fullest node
  Bytes row_chunk;     // zero where there is no pipeline
  Bytes column_chunk;
};

}  // namespace joulecast
