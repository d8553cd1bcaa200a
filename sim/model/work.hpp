// What a kernel says about a piece of arithmetic. Real runs count it; simulated runs price it.
#pragma once

#include <cstdint>

#include "sim/model/units.hpp"

namespace joulecast {

enum class WorkClass : std::uint8_t {
  dense,      // matrix-matrix products, which reuse their operands
  streaming,  // a few flops for each word that passes
  sparse,     // products with a matrix in compressed rows
  setup,      // building a level of multigrid, stated as one such product with its matrix
  // The core polls during these:
  gpu,  // dense or streaming
  gpu_sparse,
  gpu_setup,
  transfer,  // between a GPU and its host
};

constexpr bool is_on_gpu(WorkClass work_class) { return work_class >= WorkClass::gpu; }

enum class Precision : std::uint8_t { double_precision, single_precision };

/// What a rank asks for. The high clock is its socket's usual one, and the low clock the lowest.
enum class ClockLevel : std::uint8_t { high, low };

constexpr int word_size(Precision precision) { return precision == Precision::double_precision ? 8 : 4; }

template <class Real>
inline constexpr Precision precision_of = sizeof(Real) == 8 ? Precision::double_precision : Precision::single_precision;

struct Work {
  WorkClass work_class = WorkClass::streaming;
  Precision precision = Precision::double_precision;
  Flops flops;
  Bytes bytes;        // read plus written, as if there were no cache
  Bytes working_set;  // what the rank must keep in cache for those bytes to stay out of DRAM
  double calls = 1;   // on a GPU, each has its latency
};

/// What one rank has done.
struct Tally {
  Flops flops;
  Bytes bytes;
  long messages = 0;  // received
  Bytes message_bytes;
  long switches = 0;  // of its clock

  Tally& operator+=(const Tally& other) {
    flops += other.flops;
    bytes += other.bytes;
    messages += other.messages;
    message_bytes += other.message_bytes;
    switches += other.switches;
    return *this;
  }
};

}  // namespace joulecast
