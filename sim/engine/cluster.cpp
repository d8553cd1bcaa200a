#include "sim/engine/cluster.hpp"

#include <algorithm>
#include <cassert>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Barrier.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Exec.hpp>
#include <simgrid/s4u/Host.hpp>
#include <utility>

#include "sim/io/smpi_files.hpp"

namespace joulecast {

namespace s4u = simgrid::s4u;

Seconds simulated_now() { return Seconds(s4u::Engine::get_clock()); }

Cluster::Cluster(Platform platform, const Placement& placement, int ranks)
    : platform_(std::move(platform)),
      layout_(ranks, placement),
      caches_(platform_, layout_),
      barrier_(s4u::Barrier::create(ranks)),
      fixed_points_(layout_.sockets()),
      running_(ranks) {
  for (int socket = 0; socket < layout_.sockets(); ++socket) {
    memories_.push_back(s4u::Host::by_name(memory_host(layout_, socket)));
    for (int position = 0; position < layout_.ranks_on(socket); ++position) {
      if (position % platform_.clock.shared_by == 0) domains_.push_back({socket});
      ++domains_.back().ranks;
      domain_of_.push_back(static_cast<int>(domains_.size()) - 1);
    }
  }
}

Cluster::~Cluster() = default;

void Cluster::meet() { barrier_->wait(); }

void Cluster::start_billing(const Throttle& throttle, WorkClass main_class) {
  ledger_.emplace(platform_, layout_, throttle, main_class);
  billing_start_ = simulated_now();
}

void Cluster::end_setup() {
  assert(ledger_);
  ledger_->end_setup(std::max(simulated_now() - billing_start_, Seconds(1e-9)));
}

Bill Cluster::finish_billing() {
  assert(ledger_);
  // A job of a few flops ends within SimGrid's resolution; its rates must still be finite.
  Bill bill = ledger_->bill(std::max(simulated_now() - billing_start_, Seconds(1e-9)));
  ledger_.reset();
  return bill;
}

void Cluster::execute(int rank, Load load) {
  const int socket = layout_.socket_of(rank);
  if (!ledger_) {
    take_time(socket, load, fixed_points_[socket], time_alone(platform_, load, fixed_points_[socket]));
    return;
  }
  for (bool last = false; !last;) {
    const Seconds now = simulated_now() - billing_start_;
    // Slices end when a review is due, to within SimGrid's resolution.
    if (now + Seconds(1e-8) >= ledger_->next_review()) review_clocks(*ledger_, now);
    const OperatingPoint point = ledger_->point(socket);
    const Seconds alone = time_alone(platform_, load, point);
    last = now + alone <= ledger_->next_review();
    const double share = last ? 1 : (ledger_->next_review() - now) / alone;
    const Slice& slice = running_[rank].emplace(Slice{load * share, point, now, now + alone * share});
    take_time(socket, slice.load, point, alone * share);
    ledger_->book(socket, slice.load, point, slice.booked_until, simulated_now() - billing_start_);
    running_[rank].reset();
    load = load * (1 - share);
  }
}

void Cluster::set_clock(int rank, ClockLevel level) {
  Domain& domain = domains_[domain_of_[rank]];
  const auto ask = [&](int change) {
    count_rest(domain);
    domain.asking += change;
  };
  if (level == ClockLevel::high) ask(-1);
  const Seconds start = simulated_now();
  take_time(domain.socket, {}, {}, platform_.clock.switch_time);
  if (ledger_) {
    ledger_->book(domain.socket, {{}, {}, {}, {}, 1}, ledger_->point(domain.socket), start - billing_start_,
                  simulated_now() - billing_start_, 0);
  }
  if (level == ClockLevel::low) ask(1);
}

void Cluster::count_rest(Domain& domain) {
  const Seconds now = simulated_now();
  const Seconds since = std::exchange(domain.counted_until, now);
  if (domain.asking < domain.ranks) return;
  domain.rested += now - since;
  if (!ledger_) return;
  ledger_->book(domain.socket, {{}, {}, {}, (now - since) * domain.ranks}, ledger_->point(domain.socket),
                since - billing_start_, now - billing_start_, 0);
}

void Cluster::take_time(int socket, const Load& load, const OperatingPoint& point, Seconds alone) {
  if (alone < Seconds(1e-9)) return;
  // A slower clock lowers the socket's bandwidth, which comes to the same as more bytes.
  const Bytes bytes = load.dram_bytes / point.bandwidth;
  if (bytes == Bytes()) {
    s4u::this_actor::sleep_for(alone.value);
    return;
  }
  const s4u::ExecPtr transfer = s4u::Exec::init()->set_flops_amount(bytes.value)->set_bound((bytes / alone).value);
  transfer->set_host(memories_[socket]);
  transfer->wait();
}

void Cluster::review_clocks(Ledger& ledger, Seconds now) {
  // The governors must see what unfinished slices have done so far.
  for (int rank = 0; rank < layout_.ranks(); ++rank) {
    std::optional<Slice>& slice = running_[rank];
    if (!slice || now <= slice->booked_until) continue;
    const double done =
        now >= slice->earliest_end ? 1 : (now - slice->booked_until) / (slice->earliest_end - slice->booked_until);
    ledger.book(layout_.socket_of(rank), slice->load * done, slice->point, slice->booked_until, now);
    slice->load = slice->load * (1 - done);
    slice->booked_until = now;
  }
  for (Domain& domain : domains_) count_rest(domain);
  ledger.review(now);
}

}  // namespace joulecast
