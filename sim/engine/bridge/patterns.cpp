#include "sim/engine/bridge/patterns.hpp"

#include <algorithm>
#include <bit>

namespace joulecast::bridge {
namespace {

// MPICH's limits between the algorithms for short messages and those for long ones.
constexpr std::size_t long_broadcast = 12288, long_reduction = 2048, long_all_gather = 524288, long_all_to_all = 256;
constexpr int few_ranks = 8;

int power_below(int count) { return static_cast<int>(std::bit_floor(static_cast<unsigned>(count - 1))); }

}  // namespace

void Pattern::send(int position, std::size_t bytes) {
  transfers_.push_back({(position + root_ + ranks_) % ranks_, phase_, true, bytes});
}

void Pattern::receive(int position) { transfers_.push_back({(position + root_ + ranks_) % ranks_, phase_, false, 0}); }

void Pattern::end_step() {
  if (!transfers_.empty()) transfers_.back().is_last_of_step = true;
}

void Pattern::shift(int distance, std::size_t bytes) {
  receive(own_ - distance);
  send(own_ + distance, bytes);
  transfers_.back().is_mutual = true;
  end_step();
  ++phase_;
}

void Pattern::down(const Sizes& branch) {
  const int to_parent = own_ & -own_;
  if (own_ > 0) receive(own_ - to_parent);
  for (int distance = own_ > 0 ? to_parent / 2 : power_below(ranks_); distance > 0; distance /= 2) {
    end_step();
    if (own_ + distance < ranks_) send(own_ + distance, branch(std::min(distance, ranks_ - own_ - distance)));
  }
  end_step();
  ++phase_;
}

void Pattern::up(const Sizes& branch) {
  const int to_parent = own_ & -own_;
  for (int distance = 1; own_ + distance < ranks_ && distance != to_parent; distance *= 2) {
    receive(own_ + distance);
    end_step();
  }
  if (own_ > 0) send(own_ - to_parent, branch(std::min(to_parent, ranks_ - own_)));
  end_step();
  ++phase_;
}

void Pattern::halve(std::size_t bytes) {
  for (int distance = 1; distance < ranks_; distance *= 2) shift(distance, bytes / 2 / distance);
}

void Pattern::redouble(std::size_t bytes) {
  for (int distance = power_below(ranks_); distance > 0; distance /= 2) shift(distance, bytes / 2 / distance);
}

void Pattern::barrier() { halve(0); }

void Pattern::broadcast(std::size_t bytes) {
  if (bytes < long_broadcast || ranks_ < few_ranks) {
    down([&](int /*ranks*/) { return bytes; });
    return;
  }
  scatter(bytes / ranks_);
  redouble(bytes);
}

void Pattern::reduce(std::size_t bytes) {
  if (bytes <= long_reduction || ranks_ <= 2) {
    up([&](int /*ranks*/) { return bytes; });
    return;
  }
  halve(bytes);
  gather(bytes / ranks_);
}

void Pattern::all_reduce(std::size_t bytes) {
  if (bytes <= long_reduction) {
    for (int distance = 1; distance < ranks_; distance *= 2) shift(distance, bytes);
    return;
  }
  halve(bytes);
  redouble(bytes);
}

void Pattern::reduce_scatter(std::size_t all_bytes) { halve(all_bytes); }

void Pattern::scan(std::size_t bytes) {
  for (int distance = 1; distance < ranks_; distance *= 2) {
    if (own_ - distance >= 0) receive(own_ - distance);
    if (own_ + distance < ranks_) send(own_ + distance, bytes);
    end_step();
  }
}

void Pattern::gather(std::size_t block) {
  up([&](int ranks) { return block * ranks; });
}

void Pattern::scatter(std::size_t block) {
  down([&](int ranks) { return block * ranks; });
}

void Pattern::all_gather(std::size_t all_bytes) {
  const bool is_ring = all_bytes >= long_all_gather;
  for (int held = 1; held < ranks_; held += is_ring ? 1 : held)
    shift(is_ring ? 1 : held, all_bytes * (is_ring ? 1 : std::min(held, ranks_ - held)) / ranks_);
}

void Pattern::all_to_all(std::size_t block) {
  const bool is_pairwise = block > long_all_to_all || ranks_ < few_ranks;
  for (int distance = 1; distance < ranks_; distance += is_pairwise ? 1 : distance)
    shift(distance, is_pairwise ? block : block * std::min(ranks_ / 2, ranks_ - distance));
}

void Pattern::gather_each(std::size_t own_block) {
  if (own_ > 0) send(0, own_block);
  for (int position = 1; own_ == 0 && position < ranks_; ++position) receive(position);
  end_step();
}

void Pattern::scatter_each(const Sizes& blocks) {
  if (own_ > 0) receive(0);
  for (int position = 1; own_ == 0 && position < ranks_; ++position)
    send(position, blocks((position + root_) % ranks_));
  end_step();
}

void Pattern::exchange(const Sizes& to, const Sizes& from) {
  for (int distance = 1; distance < ranks_; ++distance) {
    if (from((own_ - distance + ranks_) % ranks_) > 0) receive(own_ - distance);
    if (const std::size_t bytes = to((own_ + distance) % ranks_); bytes > 0) send(own_ + distance, bytes);
    end_step();
  }
}

}  // namespace joulecast::bridge
