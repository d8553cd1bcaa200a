// ScaLAPACK's layout along one dimension: blocks dealt in turn to the ranks of a line, from its first.
#pragma once

#include <algorithm>
#include <vector>

namespace joulecast {

struct BlockCyclic {
  int block;
  int parts;
  int me;

  [[nodiscard]] int owner(int index) const { return index / block % parts; }
  [[nodiscard]] bool holds(int index) const { return owner(index) == me; }

  /// How many indices below `end` this rank holds. That is also the local position of one that it holds.
  [[nodiscard]] int count_below(int end) const {
    const int round = block * parts;
    return end / round * block + std::clamp(end % round - me * block, 0, block);
  }
  [[nodiscard]] int count(int first, int end) const { return count_below(end) - count_below(first); }
  [[nodiscard]] int global(int local) const { return (local / block * parts + me) * block + local % block; }

  /// Whether the indices from `first` to before `end` lie on more than one rank.
  [[nodiscard]] bool spans(int first, int end) const { return parts > 1 && first / block != (end - 1) / block; }

  /// The same layout as the rank at `position` sees it.
  [[nodiscard]] BlockCyclic at(int position) const { return {block, parts, position}; }

  [[nodiscard]] std::vector<int> indices(int n) const {
    std::vector<int> all(count_below(n));
    for (int local = 0; local < std::ssize(all); ++local) all[local] = global(local);
    return all;
  }
};

}  // namespace joulecast
