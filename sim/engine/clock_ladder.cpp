#include "sim/engine/clock_ladder.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "sim/engine/window.hpp"

namespace joulecast {
namespace {

// Of the plain run's clocks. The lower a clock, the less messages matter and the straighter the line, which therefore
// goes on beyond the last rung.
constexpr std::array shares = {1.0, 0.6, 0.27, 0.1};

}  // namespace

ClockLadder::ClockLadder(const Platform& platform, const Outline& outline, std::vector<DelayCurve> delays,
                         Repeat repeat)
    : platform_(platform), outline_(outline), delays_(std::move(delays)), repeat_(std::move(repeat)), rungs_(1) {
  for (const Outline::Cell& cell : outline.cells()) {
    rungs_.front().push_back({cell.busy, cell.step_time(delays_, cell.busy)});
  }
}

Bill ClockLadder::match(Seconds time) {
  Bill bill = play({});
  // System noise, and a TDP that binds, make the run's time a little other than the sum of its steps.
  for (int turn = 0; turn < 8 && std::abs(bill.time / time - 1) > 1e-10; ++turn) {
    correction_ = (1 + correction_) * (time / bill.time) - 1;
    bill = play({});
  }
  return bill;
}

Bill ClockLadder::play(const Throttle& throttle) {
  return outline_.play(throttle, [&](std::size_t cell, Seconds busy) {
    const Seconds time = throttle.is_set() ? step_time(cell, busy) : outline_.cells()[cell].step_time(delays_, busy);
    return time + std::min(time, rungs_.front()[cell].time) * correction_;
  });
}

Seconds ClockLadder::step_time(std::size_t cell, Seconds busy) {
  if (busy <= rungs_.front()[cell].busy) return outline_.cells()[cell].step_time(delays_, busy);
  std::size_t rung = 1;
  for (;; ++rung) {
    if (rung == rungs_.size()) add_rung();
    if (busy <= rungs_[rung][cell].busy || rung + 1 == shares.size()) break;
  }
  const Step& above = rungs_[rung - 1][cell];
  const Step& below = rungs_[rung][cell];
  // Beyond the last rung, a step gains at least what its work does.
  const double slope = below.busy > above.busy ? (below.time - above.time) / (below.busy - above.busy) : 1;
  return below.time + (busy - below.busy) * (busy > below.busy ? std::max(slope, 1.0) : slope);
}

void ClockLadder::add_rung() {
  const double share = shares.at(rungs_.size());
  const std::vector<DelayCurve> delays = repeat_(share);
  const std::vector<Outline::Cell>& cells = outline_.cells();
  const std::vector<Step> above = rungs_.back();
  std::vector<Step>& rung = rungs_.emplace_back();
  struct Change {
    Seconds net;
    Seconds gains;
  };
  std::map<int, Change> by_phase;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    // On a copy, for a load remembers its last clocks, and a run is being played.
    const Seconds busy = StepLoad(cells[i].load).busy_time(slowed(platform_, cells[i].points, share));
    rung.push_back({busy, cells[i].step_time(delays, busy)});
    const Seconds change = (rung[i].time - above[i].time) * static_cast<double>(cells[i].steps);
    by_phase[cells[i].phase].net += change;
    by_phase[cells[i].phase].gains += std::max(change, Seconds());
  }
  // By the luck of its messages a window may be faster at a lower clock, but a run is not. Such cells keep their time,
  // and the others of their phase gain that much less, which leaves the sum as it was simulated.
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto& [net, gains] = by_phase.at(cells[i].phase);
    rung[i].time =
        above[i].time + std::max(rung[i].time - above[i].time, Seconds()) * (net > Seconds() ? net / gains : 0);
  }
}

}  // namespace joulecast
