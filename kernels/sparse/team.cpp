#include "kernels/sparse/team.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace joulecast {
namespace {

constexpr int sum_tag = 2;
constexpr int tree_tag = 3;

}  // namespace

void Team::sum(std::span<double> values, long count) {
  theirs_.assign(values.size(), 0);
  const Payload own{values.data(), count * long{sizeof(double)}};
  const auto add = [&] { std::ranges::transform(values, theirs_, values.begin(), std::plus()); };
  // Ranks beyond a power of two hand their values in, and get the sum back.
  const auto core = static_cast<int>(std::bit_floor(static_cast<unsigned>(size_)));
  if (rank() >= core) {
    messenger_.send(own, rank() - core, sum_tag);
    messenger_.receive(own, rank() - core, sum_tag);
    return;
  }
  const bool has_guest = rank() + core < size_;
  if (has_guest) {
    messenger_.receive(words(theirs_, count), rank() + core, sum_tag);
    add();
  }
  for (int bit = 1; bit < core; bit *= 2) {
    messenger_.expect(words(theirs_, count), rank() ^ bit, sum_tag);
    messenger_.offer(own, rank() ^ bit, sum_tag);
    messenger_.finish_exchange();
    add();
  }
  if (has_guest) messenger_.send(own, rank() + core, sum_tag);
}

long Team::subtree(std::span<const long> starts, int root) const {
  return starts[root == 0 ? size_ : std::min(size_, root + (root & -root))] - starts[root];
}

void Team::move(Payload items, long item_size, std::span<const long> starts, bool to_root) {
  const BinomialTree tree({size_, rank()}, 0);
  if (!to_root && !tree.is_root()) messenger_.receive(items, tree.parent(), tree_tag);
  tree.for_each_child([&](int child) {
    const Payload part = items.part((starts[child] - starts[rank()]) * item_size, subtree(starts, child) * item_size);
    to_root ? messenger_.expect(part, child, tree_tag) : messenger_.start_send(part, child, tree_tag);
  });
  messenger_.finish_exchange();
  if (to_root && !tree.is_root()) messenger_.send(items, tree.parent(), tree_tag);
}

}  // namespace joulecast
