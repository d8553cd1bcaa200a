// What joulecast-gpu-probe runs on CUDA's first device. Everything here throws std::runtime_error with CUDA's reason.
#pragma once

#include <memory>
#include <string>

#include "sim/model/problem.hpp"

namespace joulecast {

struct GpuFacts {
  std::string name;
  std::string bus_id;
  Bytes memory;
  double single_speedup;
  int count;  // of all that CUDA sees
};

/// Leaves the GPU idle.
GpuFacts first_gpu();

class GpuWorkload {
 public:
  virtual ~GpuWorkload() = default;

  /// Starts one more turn, which may end later.
  virtual void turn() = 0;
};

/// Waits for all turns so far.
void wait_for_gpu();

/// The problem's kernel is gpu-copy, gpu-stream, gpu-gemm, spmv or cg. A turn of the last two is what an iteration of
/// that kernel is priced as on a GPU. Their answers are checked first.
std::unique_ptr<GpuWorkload> make_gpu_workload(const Problem& problem);

}  // namespace joulecast
