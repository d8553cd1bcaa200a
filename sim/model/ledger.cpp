#include "sim/model/ledger.hpp"

#include <algorithm>
#include <limits>

namespace joulecast {

Joules wall_energy(const Platform& platform, Joules energy, Seconds time, int nodes) {
  return energy * platform.node.supply_factor + platform.node.rest_power * time * nodes;
}

Ledger::Ledger(const Platform& platform, const Layout& layout, const Throttle& throttle, WorkClass main_class)
    : platform_(platform), layout_(layout), timeline_(platform.socket.rapl_window) {
  accounts_.reserve(layout.sockets());
  for (int socket = 0; socket < layout.sockets(); ++socket) {
    accounts_.push_back({Governor(platform, throttle, main_class, layout.ranks_on(socket))});
  }
  plan_review();
}

void Ledger::plan_review() {
  next_review_ = Seconds(std::numeric_limits<double>::infinity());
  for (const Account& account : accounts_) {
    if (account.governor.can_bind()) next_review_ = std::min(next_review_, booked_until_ + account.governor.period());
  }
}

void Ledger::book(int socket, const Load& load, const OperatingPoint& point, Seconds from, Seconds to) {
  Account& account = accounts_[socket];
  const Joules package = package_energy(platform_, load, point);
  const Joules dram = load.dram_bytes * platform_.power.dram_per_byte;
  account.energy.package += package;
  account.energy.dram += dram;
  account.done_since_review += load;
  timeline_.add(package + dram, from, to);
}

void Ledger::book_time(Seconds now) {
  const Seconds elapsed = now - booked_until_;
  Joules total;
  for (int socket = 0; socket < layout_.sockets(); ++socket) {
    Account& account = accounts_[socket];
    const Joules package = polling_power(platform_, layout_.ranks_on(socket), point(socket)) * elapsed;
    const Joules dram = platform_.power.dram_idle * elapsed;
    account.energy.package += package;
    account.energy.dram += dram;
    account.cycles += point(socket).clock * elapsed;
    total += package + dram;
  }
  timeline_.add(total, booked_until_, now);
  booked_until_ = now;
}

void Ledger::review(Seconds now) {
  const Seconds elapsed = now - booked_until_;
  if (elapsed <= Seconds()) return;
  book_time(now);
  for (Account& account : accounts_) {
    if (!account.governor.can_bind()) continue;
    account.governor.review(elapsed, account.done_since_review, account.energy.package - account.package_at_review);
    account.done_since_review = {};
    account.package_at_review = account.energy.package;
  }
  plan_review();
}

Bill Ledger::bill(Seconds end) const {
  Ledger closed = *this;
  closed.book_time(end);
  Bill bill;
  bill.time = end;
  for (int socket = 0; socket < layout_.sockets(); ++socket) {
    SocketEnergy energy = closed.accounts_[socket].energy;
    if (layout_.ranks_on(socket) > 0) energy.mean_clock = Hertz(closed.accounts_[socket].cycles / end.value);
    bill.package += energy.package;
    bill.dram += energy.dram;
    bill.sockets.push_back(energy);
  }
  bill.static_part = (platform_.power.idle + platform_.power.dram_idle) * end * layout_.sockets();
  bill.wall = wall_energy(platform_, bill.energy(), end, layout_.nodes());
  bill.peak_power = closed.timeline_.peak(end);
  return bill;
}

}  // namespace joulecast
