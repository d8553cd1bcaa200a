#include "sim/engine/outline.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/model/ledger.hpp"

namespace joulecast {
namespace {

constexpr long fewest_cells = 48;
constexpr long most_cells = 512;
constexpr long rank_steps_per_phase = 40'000;
// The governors settle within a few reviews; more of them in one cell would only cost time.
constexpr double most_reviews_per_cell = 64;

}  // namespace

double scattered(long index) { return std::fmod(0.5 + static_cast<double>(index) * std::numbers::phi, 1.0); }

std::vector<Stretch> stretches(long steps, long count) {
  std::vector<Stretch> all;
  for (long cell = 0; cell < count; ++cell) {
    const long first = steps * cell / count;
    const long size = steps * (cell + 1) / count - first;
    // Neighbours take mirrored places in their cells, so that a trend cancels.
    const auto place = static_cast<long>(scattered(cell / 2) * static_cast<double>(size));
    all.push_back({first, size, first + (cell % 2 == 0 ? place : size - 1 - place)});
  }
  return all;
}

Outline::Outline(const Kernel::Facts& facts, const Platform& platform, const Layout& layout, const Throttle& throttle,
                 DryRun& dry_run)
    : platform_(platform), layout_(layout), throttle_(throttle), main_class_(facts.main_class) {
  for (int phase = 0; phase < std::ssize(facts.phases); ++phase) {
    const long steps = facts.phases[phase].steps;
    const long count = std::min(steps, std::clamp(rank_steps_per_phase / layout.ranks(), fewest_cells, most_cells));
    for (const auto& [first, size, typical] : stretches(steps, count)) {
      cells_.push_back({phase, first, size, dry_run.step(phase, typical)});
    }
  }
}

Tally Outline::tally() const {
  Tally total;
  for (const Cell& cell : cells_) {
    const Tally& one = cell.load.tally;
    const auto times = static_cast<double>(cell.steps);
    total += {one.flops * times, one.bytes * times, one.messages * cell.steps, one.message_bytes * times};
  }
  return total;
}

double Outline::events(int phase) const {
  double events = 0;
  for (const Cell& cell : cells_)
    events += cell.phase == phase ? cell.load.events * static_cast<double>(cell.steps) : 0;
  return events;
}

Bill Outline::play(std::span<const DelayCurve> delays) {
  Ledger ledger(platform_, layout_, throttle_, main_class_);
  Seconds now;
  for (Cell& cell : cells_) {
    const auto steps = static_cast<double>(cell.steps);
    const Seconds delay = delays[cell.phase].at(static_cast<double>(cell.first) + steps / 2) +
                          (cell.first == 0 ? delays[cell.phase].lead_in() / steps : Seconds());
    cell.points.resize(layout_.sockets());
    for (double left = steps; left > 0;) {
      if (now >= ledger.next_review()) ledger.review(now);
      for (int socket = 0; socket < layout_.sockets(); ++socket) cell.points[socket] = ledger.point(socket);
      // A delay is negative where sockets that are out of step hide each other's waits.
      const Seconds busy = cell.load.busy_time(cell.points);
      const Seconds step_time = std::max({busy + delay, busy / 2, Seconds(1e-12)});
      const double until_review = (ledger.next_review() - now) / step_time * (1 + 1e-9);
      const double done = std::min(left, std::max(until_review, steps / most_reviews_per_cell));
      const Seconds end = now + step_time * done;
      for (int socket = 0; socket < layout_.sockets(); ++socket) {
        ledger.book(socket, cell.load.on_socket(socket) * done, cell.points[socket], now, end);
      }
      now = end;
      left -= done;
    }
  }
  return ledger.bill(now);
}

const std::vector<OperatingPoint>& Outline::points_at(int phase, long step) const {
  return std::ranges::find_if(cells_,
                              [&](const Cell& cell) { return cell.phase == phase && step < cell.first + cell.steps; })
      ->points;
}

}  // namespace joulecast
