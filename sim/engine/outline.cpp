#include "sim/engine/outline.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "sim/model/ledger.hpp"

namespace joulecast {
namespace {

constexpr long fewest_cells = 48;
constexpr long most_cells = 512;
constexpr long uniform_cells = 4;
constexpr long rank_steps_per_phase = 40'000;
// The governors settle within a few reviews; more of them in one cell would only cost time.
constexpr double most_reviews_per_cell = 64;
// Once no clock moves by more than this share, the reviews of a cell grow further apart.
constexpr double settled_change = 2e-4;

/// Returns the largest share by which a clock has moved.
double follow_clocks(const Ledger& ledger, std::vector<OperatingPoint>& points) {
  double most = 0;
  for (int socket = 0; OperatingPoint & point : points) {
    const OperatingPoint& now = ledger.point(socket++);
    most = std::max(most, std::abs(point.clock / now.clock - 1));
    point = now;
  }
  return most;
}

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

Outline::Outline(const Kernel::Facts& facts, const Platform& platform, const Layout& layout, DryRun& dry_run)
    : platform_(platform), layout_(layout), main_class_(facts.main_class), has_setup_(facts.phases.front().is_setup) {
  for (int phase = 0; phase < std::ssize(facts.phases); ++phase) {
    const long steps = facts.phases[phase].steps;
    const long wanted = facts.phases[phase].is_uniform
                            ? uniform_cells
                            : std::clamp(rank_steps_per_phase / layout.ranks(), fewest_cells, most_cells);
    const long count = std::min(steps, wanted);
    for (const auto& [first, size, typical] : stretches(steps, count)) {
      cells_.push_back({phase, first, size, dry_run.step(phase, typical), facts.phases[phase].is_prelude});
    }
  }
  // A prelude's cells go between those of the next phase, as the governors and the peak of power would see them.
  std::ranges::stable_sort(cells_, {}, [&](const Cell& cell) {
    return std::pair(cell.phase + (cell.is_prelude ? 1 : 0), static_cast<double>(cell.first + cell.steps) /
                                                                 static_cast<double>(facts.phases[cell.phase].steps));
  });
}

Tally Outline::tally() const {
  Tally total;
  for (const Cell& cell : cells_) {
    const Tally& one = cell.load.tally;
    const auto times = static_cast<double>(cell.steps);
    total += {one.flops * times, one.bytes * times, one.messages * cell.steps, one.message_bytes * times,
              one.switches * cell.steps};
  }
  return total;
}

double Outline::events(int phase) const {
  double events = 0;
  for (const Cell& cell : cells_)
    events += cell.phase == phase ? cell.load.events * static_cast<double>(cell.steps) : 0;
  return events;
}

Seconds Outline::Cell::step_time(std::span<const DelayCurve> delays, Seconds busy_time) const {
  const auto count = static_cast<double>(steps);
  const Seconds delay = delays[phase].at(static_cast<double>(first) + count / 2) +
                        (first == 0 && !is_prelude ? delays[phase].lead_in() / count : Seconds());
  // A delay is negative where sockets that are out of step hide each other's waits.
  return std::max({busy_time + delay, busy_time / 2, Seconds(1e-12)});
}

Bill Outline::play_plain(std::span<const DelayCurve> delays) {
  for (Cell& cell : cells_) {
    cell.busy = {};
    cell.rest_share = cell.is_prelude ? 1 : delays[cell.phase].rest_share();
  }
  const auto pace = [&](std::size_t index, Seconds busy) { return cells_[index].step_time(delays, busy); };
  return play({}, pace, [&](std::size_t index, Seconds busy, const std::vector<OperatingPoint>& points) {
    if (busy < cells_[index].busy) return;
    cells_[index].busy = busy;
    cells_[index].points = points;
  });
}

Bill Outline::play(const Throttle& throttle, const Pace& pace) const { return play(throttle, pace, {}); }

Bill Outline::play(const Throttle& throttle, const Pace& pace, const Watcher& watch) const {
  Ledger ledger(platform_, layout_, throttle, main_class_);
  std::vector<OperatingPoint> points(layout_.sockets());
  Seconds now;
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    const StepLoad& load = cells_[index].load;
    const auto steps = static_cast<double>(cells_[index].steps);
    double done = 0;
    for (double left = steps; left > 0;) {
      if (now >= ledger.next_review()) ledger.review(now);
      const bool has_settled = follow_clocks(ledger, points) < settled_change;
      const Seconds busy = load.busy_time(points);
      if (watch) watch(index, busy, points);
      const Seconds step_time = pace(index, busy);
      const double until_review = (ledger.next_review() - now) / step_time * (1 + 1e-9);
      // Early on the governors still swing, and a clock that they chose for a moment must not stand for long.
      const double least = std::min(steps, now / step_time) / most_reviews_per_cell;
      done = std::min(left, std::max({until_review, least, has_settled ? 4 * done : 0}));
      const Seconds end = now + step_time * done;
      for (int socket = 0; socket < layout_.sockets(); ++socket) {
        ledger.book(socket, load.on_socket(socket, step_time, cells_[index].rest_share) * done, points[socket], now,
                    end, load.working_time(socket) / step_time);
      }
      now = end;
      left -= done;
    }
    if (index == 0 && has_setup_) ledger.end_setup(now);
  }
  return ledger.bill(now);
}

const std::vector<OperatingPoint>& Outline::points_at(int phase, long step) const {
  return std::ranges::find_if(cells_,
                              [&](const Cell& cell) { return cell.phase == phase && step < cell.first + cell.steps; })
      ->points;
}

}  // namespace joulecast
