// The one place where a kernel's arithmetic meets the machine under it, real or simulated.
#pragma once

#include <cstddef>
#include <functional>

#include "sim/model/units.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

/// Where a rank's work goes. Each rank has its own.
class Seam {
 public:
  explicit Seam(bool computes) : computes_(computes) {}
  Seam(const Seam&) = delete;
  Seam& operator=(const Seam&) = delete;
  virtual ~Seam() = default;

  /// False where arithmetic is only priced; a kernel then holds no data.
  [[nodiscard]] bool computes() const { return computes_; }

  /// States `work` without doing it.
  void state(const Work& work) {
    tally_.flops += work.flops;
    tally_.bytes += work.bytes;
    charge(work);
  }

  /// States `work`, and does it where this seam computes.
  template <class Arithmetic>
  void run(const Work& work, const Arithmetic& arithmetic) {
    state(work);
    if (computes_) arithmetic();
  }

  /// Calls `turn` with 0 to count - 1. Exactly one of the ranks that take part `leads`: from the second turn on it sets
  /// a pace that follows a line, and the others cannot get far without it. A sampled run may then simulate a few turns,
  /// and let the time of the others pass.
  virtual void repeat(int count, [[maybe_unused]] bool leads, const std::function<void(int)>& turn) {
    for (int index = 0; index < count; ++index) turn(index);
  }

  /// Asks for the other clock. A rank starts and ends at the high one, and does no arithmetic at the low one.
  void switch_clock(ClockLevel level) {
    ++tally_.switches;
    set_clock(level);
  }

  Tally& tally() { return tally_; }

 private:
  virtual void charge(const Work& work) = 0;
  virtual void set_clock(ClockLevel /*level*/) {}

  bool computes_;
  Tally tally_;
};

/// A seam on which a whole solve runs, with what ScaLAPACK needs besides.
class Machine : public Seam {
 public:
  using Seam::Seam;

  [[nodiscard]] virtual bool is_simulated() const { return false; }

  /// Waits for all ranks, then starts the clock.
  virtual void start_solve() = 0;

  /// Right after start_solve(): runs the set-up, waits for all ranks, and returns the time since the start.
  virtual Seconds time_setup(const std::function<void()>& set_up) = 0;

  /// Waits for all ranks, and returns the time since start_solve().
  virtual Seconds finish_solve() = 0;

  /// The address, for this rank, of a routine of ScaLAPACK or BLACS.
  virtual void* scalapack_routine(const char* name) = 0;

  /// Addresses that can be read and written, but keep nothing. Only for a machine that does not compute.
  virtual void* folded_memory(std::size_t size) = 0;

  /// Stands in for the BLAS pivot search where arithmetic is skipped: returns a position from 1, and may plant a value.
  std::function<int(void* column, int length)> find_pivot;
};

/// The machine of the calling rank. The program that links the kernels defines it; the BLAS wrappers need it.
Machine& this_machine();

}  // namespace joulecast
