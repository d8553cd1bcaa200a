// The price of a node in each slot ahead, once all the work that is expected has bid for the slots.
//
// A clean hour that is sure to be full is worth no more to one further job than the dirtier hour into which that job
// would push another. The prices are the dual values of the cheapest plan for divisible work. As costs lie on the slots
// alone, that plan is greedy: open the offers from the cheapest on, and fill each as far as shifting work between slots
// allows. Where one cannot be filled, all slots and jobs that the search reached have found their price, and drop out.
#pragma once

#include <span>
#include <vector>

#include "sim/model/units.hpp"

namespace joulecast {

/// Work that may be done between two times, on up to `width` nodes.
struct Bid {
  Seconds from;
  Seconds to;
  double width;
  double node_seconds;
};

struct Offer {
  int slot;
  double nodes;
  double cost;
};

class WorkMarket {
 public:
  /// `edges` are those of the slots. A slot that stays short of nodes gets an infinite price.
  void clear(std::span<const Seconds> edges, std::vector<Offer> offers, std::span<const Bid> bids);

  [[nodiscard]] std::span<const double> slot_prices() const { return slot_prices_; }

 private:
  struct Share {
    float used;
    float unused;
  };
  struct Step {
    int slot;  // to which `bid` moves work
    int bid;
  };

  [[nodiscard]] Share& share(int slot, int bid) { return shares_[slot * left_.size() + bid]; }
  float fill_directly(int slot, float room);
  float fill_by_shifting(int slot, float room, double cost);
  float shift(int slot, int from, int bid, float most);

  std::vector<Share> shares_;  // by slot, then by bid
  std::vector<float> left_;    // of each bid
  std::vector<int> open_bids_;
  std::vector<std::pair<int, int>> reach_;  // the slots of each bid
  std::vector<double> slot_prices_;
  std::vector<Step> came_by_;  // of each slot in a search
  std::vector<int> frontier_;
  std::vector<int> unseen_;
};

}  // namespace joulecast
