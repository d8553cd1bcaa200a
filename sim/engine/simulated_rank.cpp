#include "sim/engine/simulated_rank.hpp"

#include <map>
#include <simgrid/s4u/Actor.hpp>
#include <utility>

#include "kernels/blas_wrappers.hpp"
#include "kernels/scalapack_library.hpp"
#include "sim/engine/bridge/bridge.hpp"
#include "sim/engine/kernel_mpi.hpp"
#include "sim/engine/smpi_runtime.hpp"

namespace joulecast {

Machine& this_machine() { return *SimulatedRank::current(); }

SimulatedRank::SimulatedRank(Cluster& cluster, Billing& billing, int rank, bool computes)
    : Machine(computes), cluster_(cluster), billing_(billing), rank_(rank) {
  simgrid::s4u::Actor::self()->set_data(this);
}

SimulatedRank* SimulatedRank::current() { return simgrid::s4u::Actor::self()->get_data<SimulatedRank>(); }

void SimulatedRank::charge(const Work& work) {
  // Within one load, arithmetic hides behind traffic. That must not happen between pieces of any size.
  constexpr Seconds longest_gathered(5e-6);
  pending_ += load_of(cluster_.platform(), work, cluster_.caches().touch(rank_, work));
  if (time_alone(cluster_.platform(), pending_, {}) > longest_gathered) flush();
}

void SimulatedRank::flush() { cluster_.execute(rank_, std::exchange(pending_, {})); }

void SimulatedRank::set_clock(ClockLevel level) {
  flush();
  cluster_.set_clock(rank_, level);
}

void SimulatedRank::repeat(int count, bool leads, const std::function<void(int)>& turn) {
  const int timed_turns = std::max(10, count / 8);
  if (count < 2 * timed_turns) {
    Seam::repeat(count, leads, turn);
    return;
  }
  // The first turn brings the ranks into step, and the last may differ. Those in between stand for their neighbours.
  turn(0);
  flush();
  const Seconds start = simulated_now();
  const int inner = count - 2;
  for (int i = 0; i < timed_turns; ++i) turn(1 + (2 * i + 1) * inner / (2 * timed_turns));
  flush();
  if (leads) simgrid::s4u::this_actor::sleep_for((simulated_now() - start).value * (inner - timed_turns) / timed_turns);
  turn(count - 1);
}

void SimulatedRank::start_solve() {
  cluster_.meet();
  if (rank_ == 0) cluster_.start_billing(billing_.throttle, billing_.main_class);
  cluster_.meet();
}

Seconds SimulatedRank::time_setup(const std::function<void()>& set_up) {
  const Seconds start = simulated_now();
  set_up();
  flush();
  cluster_.meet();
  if (rank_ == 0) cluster_.end_setup();
  cluster_.meet();
  return simulated_now() - start;
}

Seconds SimulatedRank::finish_solve() {
  flush();
  cluster_.meet();
  if (rank_ == 0) billing_.bill = cluster_.finish_billing();
  cluster_.meet();
  return billing_.bill.time;
}

void* SimulatedRank::scalapack_routine(const char* name) {
  static const Image image({LoadedObject(scalapack_handle())},
                           [](const LoadedObject& /*importer*/, std::string_view symbol, void* /*resolved*/) {
                             void* const bridged = kernel_mpi_symbol(symbol);
                             return bridged != nullptr ? bridged : blas_wrapper(symbol);
                           });
  if (!scalapack_) scalapack_.emplace(image);
  return bridge::as<void*>(scalapack_->moved(bridge::word_of(scalapack_symbol(name))));
}

void* SimulatedRank::folded_memory(std::size_t size) {
  // Nothing is kept there, so all ranks can use the same addresses.
  static std::map<std::size_t, void*> regions;
  void*& region = regions[size];
  if (region == nullptr) region = smpi::folded_allocation(size);
  return region;
}

}  // namespace joulecast
