#include "kernels/solve.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "kernels/messenger.hpp"

namespace joulecast {

Bytes host_memory() { return Bytes(static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))); }

void require_memory(Bytes needed, Bytes available, std::string_view holder) {
  if (needed <= available) return;
  throw Refusal(fmt::format("memory: needs {:.4g} GiB on {}, which has {:.4g} GiB", needed.value / 0x1p30, holder,
                            available.value / 0x1p30));
}

SolveReport solve(const Kernel& kernel, Machine& machine, System& system) {
  if (const auto limit = kernel.solver_limit()) throw Refusal(*limit);
  Messenger messenger(machine.is_simulated());
  const auto solver = kernel.solver(machine, messenger, system);
  machine.tally() = {};
  machine.start_solve();
  const Kernel::Facts& facts = kernel.facts();
  const Seconds setup_time = facts.phases.front().is_setup ? machine.time_setup([&] { solver->set_up(); }) : Seconds();
  solver->solve();
  SolveReport report{machine.finish_solve(), machine.tally(), std::nullopt, facts.iterations, setup_time};
  if (report.iterations) report.iterations->count = solver->iterations().value_or(0);
  if (machine.computes()) report.verdict = solver->check();
  return report;
}

}  // namespace joulecast
