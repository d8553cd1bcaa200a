// Sums and gathers over all ranks, spelled out so that real and simulated runs send the same messages.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/messenger.hpp"

namespace joulecast {

class Team {
 public:
  /// Keeps a reference to `messenger`.
  Team(Messenger& messenger, int size) : messenger_(messenger), size_(size) {}

  [[nodiscard]] int rank() const { return messenger_.rank(); }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Messenger& messenger() const { return messenger_; }

  /// By recursive doubling, so that all ranks get the very same bits. `values` is empty where arithmetic is skipped.
  void sum(std::span<double> values, long count);

  template <std::size_t Count>
  std::array<double, Count> sum(std::array<double, Count> values) {
    sum(values, Count);
    return values;
  }

  // The next three move items along a binomial tree from or to rank 0. Those of rank r start at `starts[r]`, and a rank
  // keeps those of its subtree behind its own. `items` is empty where arithmetic is skipped.

  [[nodiscard]] long held(std::span<const long> starts) const { return subtree(starts, rank()); }

  template <class Item>
  void gather(std::vector<Item>& items, std::span<const long> starts) {
    move(words(items, held(starts)), sizeof(Item), starts, true);
  }

  template <class Item>
  void scatter(std::vector<Item>& items, std::span<const long> starts) {
    move(words(items, held(starts)), sizeof(Item), starts, false);
  }

 private:
  [[nodiscard]] long subtree(std::span<const long> starts, int root) const;
  void move(Payload items, long item_size, std::span<const long> starts, bool to_root);

  Messenger& messenger_;
  int size_;
  std::vector<double> theirs_;
};

}  // namespace joulecast
