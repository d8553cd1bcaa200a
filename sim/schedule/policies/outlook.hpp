// The slots ahead, with what work in each costs and what it is worth once other work is counted in.
#pragma once

#include <span>
#include <vector>

#include "sim/schedule/policies/experience.hpp"
#include "sim/schedule/policies/policies.hpp"
#include "sim/schedule/policies/work_market.hpp"

namespace joulecast {

/// How a planner sees the future.
struct Temper {
  double least_size;    // of a job that is worth moving, as a share of the mean request
  double packing;       // the share of the nodes that rigid jobs can fill
  double usable_delay;  // the share of max_delay that jobs to come will be moved by
  double impatience;    // what a day's wait costs, in spreads of the signal
};

class Outlook {
 public:
  /// Keeps references to the first three.
  Outlook(const Machine& machine, const Brief& brief, const Experience& experience, Temper temper)
      : machine_(machine), brief_(brief), experience_(experience), temper_(temper) {}

  [[nodiscard]] const Temper& temper() const { return temper_; }

  /// When the first slot ends, and the forecast must be read again.
  [[nodiscard]] Seconds valid_until() const { return slots_.empty() ? Seconds() : slots_.front().end; }

  /// Reads the forecast if it is due. Returns whether there is anything to gain: the present is known, and times
  /// differ.
  bool refresh();

  /// Only if there is. `bids` are those of the jobs at hand. All the rest needs this to have been called.
  void update(std::vector<Bid> bids);

  [[nodiscard]] std::span<const Slot> slots() const { return slots_; }

  [[nodiscard]] bool has_prices() const { return !prices_.empty(); }

  /// From the least cost ahead to the most.
  [[nodiscard]] double spread() const { return spread_; }
  [[nodiscard]] double total_work() const { return total_work_; }

  /// Of work on `nodes` more, if `busy` ones run already and have used up some of the sun.
  [[nodiscard]] double cost_now(int busy, int nodes) const;

  /// What the dearest piece of the work costs if it is done in the cheapest slots after this one, before `deadline`.
  [[nodiscard]] double price_if_put_off(Seconds work, Seconds deadline) const;

  /// The integral up to `time`, from the end of the first slot, of a mix of price and bare cost.
  [[nodiscard]] double integral(Seconds time, double weight_of_price) const;

 private:
  void add_expected_work(std::vector<Bid>& bids) const;
  [[nodiscard]] double sunny_nodes(const Slot& slot) const;
  [[nodiscard]] double waiting_cost(const Slot& slot) const;

  const Machine& machine_;
  const Brief& brief_;
  const Experience& experience_;
  Temper temper_;
  WorkMarket market_;
  std::vector<Slot> slots_;
  std::vector<double> prices_;  // these three are of the slots after the first
  std::vector<int> by_price_;
  std::vector<std::pair<double, double>> sums_;  // of price and of cost, before each slot and after the last
  double dearest_ = 0;
  double spread_ = 0;
  double total_work_ = 0;
};

}  // namespace joulecast
