// The messages of collective operations: the algorithms of Thakur, Rabenseifner and Gropp, "Optimization of Collective
// Communication Operations in MPICH" (2005). Ranks pair up with those a distance ahead and behind, which needs no
// special case for sizes that are not powers of two. A rank ends only after all whose data it gets have started.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace joulecast::bridge {

/// The transfers of one rank, in order.
class Pattern {
 public:
  struct Transfer {
    int peer;
    int phase;  // two ranks exchange at most one message each way in it
    bool is_send;
    std::size_t bytes;             // of a send
    bool is_mutual = false;        // part of an exchange, for which the sender waits whatever its size
    bool is_last_of_step = false;  // the rank then waits for all of the step
  };
  using Sizes = std::function<std::size_t(int rank)>;

  Pattern(int rank, int ranks, int root) : ranks_(ranks), root_(root), own_((rank - root + ranks) % ranks) {}

  [[nodiscard]] const std::vector<Transfer>& transfers() const { return transfers_; }

  // `bytes` is all that the operation gives a rank, and `block` what one rank has for or from another.
  void barrier();
  void broadcast(std::size_t bytes);
  void reduce(std::size_t bytes);
  void all_reduce(std::size_t bytes);
  void reduce_scatter(std::size_t all_bytes);
  void scan(std::size_t bytes);
  void gather(std::size_t block);
  void scatter(std::size_t block);
  void all_gather(std::size_t all_bytes);
  void all_to_all(std::size_t block);
  /// Straight between the root and each other rank.
  void gather_each(std::size_t own_block);
  void scatter_each(const Sizes& blocks);
  /// One peer after another, leaving out empty messages.
  void exchange(const Sizes& to, const Sizes& from);

 private:
  // Positions count from the root, and wrap.
  void send(int position, std::size_t bytes);
  void receive(int position);
  void end_step();
  void shift(int distance, std::size_t bytes);
  /// A binomial tree, with so many bytes for a branch of so many ranks.
  void down(const Sizes& branch);
  void up(const Sizes& branch);
  void halve(std::size_t bytes);
  void redouble(std::size_t bytes);

  int ranks_;
  int root_;
  int own_;
  int phase_ = 0;
  std::vector<Transfer> transfers_;
};

}  // namespace joulecast::bridge
