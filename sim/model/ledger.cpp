#include "sim/model/ledger.hpp"

#include <algorithm>
#include <limits>

#include "sim/model/gpu_model.hpp"
#include "sim/model/noise.hpp"

namespace joulecast {
namespace {

constexpr int parts_of_shape = 48;

}  // namespace

Joules wall_energy(const Platform& platform, Joules energy, Seconds time, int nodes) {
  return energy * platform.node.supply_factor + platform.node.rest_power * time * nodes;
}

Ledger::Ledger(const Platform& platform, const Layout& layout, const Throttle& throttle, WorkClass main_class)
    : platform_(platform),
      layout_(layout),
      drives_gpus_(is_on_gpu(main_class)),
      peaks_(platform.socket.rapl_window / 8, 8192),
      shape_(Seconds(1e-9), 4 * parts_of_shape),
      gpu_work_(peaks_) {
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

void Ledger::book(int socket, const Load& load, const OperatingPoint& point, Seconds from, Seconds to, double ranks) {
  Account& account = accounts_[socket];
  const Joules package = package_energy(platform_, load, point);
  const Joules dram = load.dram_bytes * platform_.power.dram_per_byte;
  account.energy.package += package;
  account.energy.dram += dram;
  account.done += load;
  account.saved += low_clock_saving(platform_, load, point);
  account.done_since_review += load;
  account.working += (to - from) * ranks;
  add_to_timelines(package + dram + load.gpu_energy, from, to);
  if (drives_gpus_) gpu_work_.add(load.gpu_energy, from, to);
}

void Ledger::end_setup(Seconds now) {
  const Bill so_far = bill(now);
  setup_time_ = so_far.time;
  setup_energy_ = so_far.energy();
}

Watts Ledger::gpu_floor() const {
  return joulecast::gpu_floor(platform_.gpu, platform_.gpu.per_node * layout_.nodes(),
                              drives_gpus_ ? layout_.ranks() : 0);
}

void Ledger::add_gpus(Bill& bill, Seconds end) const {
  bill.gpu = bill.gpu_static = idle_gpus(platform_) * bill.time * layout_.nodes();
  if (!drives_gpus_) return;
  const Platform::Gpu& gpu = platform_.gpu;
  for (int socket = 0; socket < layout_.sockets(); ++socket) {
    bill.sockets[socket].gpu =
        (gpu.awake - gpu.idle) * bill.time * layout_.ranks_on(socket) + accounts_[socket].done.gpu_energy;
    bill.gpu += bill.sockets[socket].gpu;
  }
  bill.gpu_peak_power =
      gpu.awake + gpu_work_.peak(platform_.socket.rapl_window, end) / layout_.ranks() * (end / bill.time);
}

void Ledger::add_to_timelines(Joules energy, Seconds from, Seconds to) {
  peaks_.add(energy, from, to);
  shape_.add(energy, from, to);
}

void Ledger::book_time(Seconds now) {
  const Seconds elapsed = now - booked_until_;
  Joules total = gpu_floor() * elapsed;
  for (int socket = 0; socket < layout_.sockets(); ++socket) {
    Account& account = accounts_[socket];
    const Joules package = polling_power(platform_, layout_.ranks_on(socket), point(socket)) * elapsed;
    const Joules dram = platform_.power.dram_idle * elapsed;
    account.energy.package += package;
    account.energy.dram += dram;
    account.polling += package;
    account.cycles += point(socket).clock * elapsed;
    total += package + dram;
  }
  add_to_timelines(total, booked_until_, now);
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

double Ledger::utilisation(int socket, Seconds end) const {
  if (layout_.ranks_on(socket) == 0) return 0;
  const Account& account = accounts_[socket];
  const OperatingPoint mean = operating_point(platform_, Hertz(account.cycles / end.value));
  return time_alone(platform_, account.done, mean) / (end * layout_.ranks_on(socket));
}

Bill Ledger::bill(Seconds end) const {
  Ledger closed = *this;
  closed.book_time(end);
  std::vector<double> shares(layout_.sockets());
  for (int socket = 0; socket < layout_.sockets(); ++socket) shares[socket] = closed.utilisation(socket, end);
  Bill bill;
  bill.exposed_nodes = exposed_nodes(platform_, layout_, shares);
  // The stalls are spread over the run, so they thin its peak out, and poll as it did in the mean.
  const double stretch = noise_stretch(platform_, bill.exposed_nodes);
  bill.time = end * stretch;
  Joules polling = gpu_floor() * end;
  for (int socket = 0; socket < layout_.sockets(); ++socket) {
    const Account& account = closed.accounts_[socket];
    SocketEnergy energy = account.energy;
    energy.package += account.polling * (stretch - 1);
    energy.dram += platform_.power.dram_idle * (bill.time - end);
    if (const int ranks = layout_.ranks_on(socket); ranks > 0) {
      energy.mean_clock = Hertz(account.cycles / end.value);
      const double waiting = std::max(0.0, 1 - account.working / (bill.time * ranks));
      bill.waiting_part += (account.polling * stretch - platform_.power.idle * bill.time) * waiting - account.saved;
      bill.low_clock_share += account.done.at_low_clock / (bill.time * layout_.ranks());
      bill.waiting_share += waiting * ranks / layout_.ranks();
    }
    polling += account.polling + platform_.power.dram_idle * end;
    bill.package += energy.package;
    bill.dram += energy.dram;
    bill.sockets.push_back(energy);
  }
  add_gpus(bill, end);
  bill.setup_time = setup_time_;
  bill.setup_energy = setup_energy_;
  bill.static_part =
      (platform_.power.idle + platform_.power.dram_idle) * bill.time * layout_.sockets() + bill.gpu_static;
  bill.wall = wall_energy(platform_, bill.energy(), bill.time, layout_.nodes());
  const auto thinned = [&](Watts quiet) { return (quiet + polling / end * (stretch - 1)) / stretch; };
  bill.peak_power = thinned(closed.peaks_.peak(platform_.socket.rapl_window, end));
  bill.power = closed.shape_.means(parts_of_shape, end);
  std::ranges::transform(bill.power, bill.power.begin(), thinned);
  return bill;
}

}  // namespace joulecast
