// What every kernel offers: a whole solve, and the same solve as steps that can be run one by one.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/kernel_list.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/site.hpp"
#include "sim/model/units.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

class Machine;
class Messenger;
class Seam;
class System;

/// Thrown, on every rank alike, for a problem that is valid but cannot run as configured.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One rank's messages and work, without data. Any run of consecutive steps can be done without those before it.
class Steps {
 public:
  virtual ~Steps() = default;
  virtual void step(int phase, long index) = 0;

  /// Stands in for a step at the start of a window, and only has to leave the ranks as far apart in time as the run
  /// up to there would.
  virtual void warm_up(int phase, long index) { step(phase, index); }

  void step_or_warm_up(int phase, long index, bool stand_in) { stand_in ? warm_up(phase, index) : step(phase, index); }
};

struct Verdict {
  double residual = 0;  // scaled; see system.hpp
  std::string failure;  // why the answer is wrong; empty if it is right
  std::vector<double> solution;
  std::optional<double> error{};  // against a known solution, relative
};

/// One rank's part of a solve, with its data loaded.
class Solver {
 public:
  virtual ~Solver() = default;
  /// Timed with the solve, and reported apart. Called only if the kernel's first phase is a set-up.
  virtual void set_up() {}
  virtual void solve() = 0;

  /// How many the solve took, if it iterates.
  [[nodiscard]] virtual std::optional<int> iterations() const { return std::nullopt; }

  /// Collective, and the same on every rank. Only where the machine computes.
  virtual Verdict check() = 0;
};

/// Values of Phase::settling. In a ring, a lag spreads by one rank a step.
inline constexpr int trees_settle = 4;
inline constexpr int rings_settle = 12;

/// Consecutive steps of one kind.
struct Phase {
  long steps;
  // Ranks may be several steps apart. From a common start they then need so many times that depth to settle. Zero
  // where each step forgets all but the one before.
  int settling = 0;
  int period = 1;  // after so many steps, the same ranks play the same parts again
  // Its steps are dealt out evenly before those of the next phase. They are more of the messages with which each of
  // those opens, so they pass at the low clock, and fill no pipeline of their own.
  bool is_prelude = false;
  bool is_uniform = false;  // all its steps have the same work and messages
  bool is_setup = false;
  bool is_long = false;  // a step has so many messages in a row that it needs no warming up

  [[nodiscard]] bool pipelined() const { return settling > 0; }
};

/// What all ranks know about a problem.
class Kernel {
 public:
  struct Facts {
    WorkClass main_class;
    Flops useful_flops;     // zero where all that are done count
    Bytes memory_per_rank;  // of the rank that needs most
    std::vector<Phase> phases;
    std::optional<Tuned> tuned{};
    std::optional<Iterations> iterations{};  // the count is 0 until a solve has counted them

    [[nodiscard]] Flops useful_of(const Tally& all_ranks) const {
      return useful_flops > Flops() ? useful_flops : all_ranks.flops;
    }
  };

  explicit Kernel(Facts facts) : facts_(std::move(facts)) {}
  virtual ~Kernel() = default;

  [[nodiscard]] const Facts& facts() const { return facts_; }

  /// Why solver() cannot be used although steps() can.
  [[nodiscard]] virtual std::optional<std::string> solver_limit() const { return std::nullopt; }

  /// Whether simulating the set-up of solver() would take longer than sampling any run.
  [[nodiscard]] virtual bool solver_starts_slowly() const { return false; }

  [[nodiscard]] virtual std::unique_ptr<Steps> steps(Seam& seam, Messenger& messenger) const = 0;

  /// Collective. Reads `system` only where the machine computes.
  [[nodiscard]] virtual std::unique_ptr<Solver> solver(Machine& machine, Messenger& messenger,
                                                       System& system) const = 0;

 private:
  Facts facts_;
};

/// Throws Refusal where the kernel cannot use `ranks` ranks in the problem's grid.
std::unique_ptr<Kernel> make_kernel(const Problem& problem, int ranks, const Site& site = {});

#define JOULECAST_DECLARE_KERNEL(name, make, ...) \
  std::unique_ptr<Kernel> make(const Problem& problem, const Site& site);
JOULECAST_KERNELS(JOULECAST_DECLARE_KERNEL)

/// Makes a Class<double> or a Class<float>, as a pointer to Base.
template <class Base, template <class> class Class, class... Arguments>
std::unique_ptr<Base> make_for(Precision precision, Arguments&&... arguments) {
  if (precision == Precision::double_precision) {
    return std::make_unique<Class<double>>(std::forward<Arguments>(arguments)...);
  }
  return std::make_unique<Class<float>>(std::forward<Arguments>(arguments)...);
}

/// A kernel whose steps and solver are one class, Rank<Real>(problem, seam, messenger, system = nullptr).
template <template <class> class Rank>
class KernelOf : public Kernel {
 public:
  KernelOf(Problem problem, Facts facts) : Kernel(std::move(facts)), problem_(std::move(problem)) {}

  [[nodiscard]] std::unique_ptr<Steps> steps(Seam& seam, Messenger& messenger) const override {
    return make_for<Steps, Rank>(problem_.precision, problem_, seam, messenger);
  }

  [[nodiscard]] std::unique_ptr<Solver> solver(Machine& machine, Messenger& messenger, System& system) const override {
    return make_for<Solver, Rank>(problem_.precision, problem_, machine, messenger, &system);
  }

 private:
  Problem problem_;
};

/// The work of LU, by which every dense solver is rated.
inline Flops dense_solve_flops(double n) { return Flops(2 * n * n * n / 3); }

}  // namespace joulecast
