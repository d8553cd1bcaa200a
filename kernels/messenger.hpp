// The point-to-point messages of one rank. Kernels build their broadcasts from these, so that real and simulated runs
// send the same messages.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <span>
#include <vector>

#include "sim/model/problem.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

/// The bytes of a message. Where arithmetic is skipped `data` is null: the message takes its time and carries nothing.
struct Payload {
  void* data = nullptr;
  long size = 0;

  /// So many bytes from `first` on, or as many as there are.
  [[nodiscard]] Payload part(long first, long bytes) const {
    return {data == nullptr ? nullptr : static_cast<char*>(data) + first, std::min(bytes, size - first)};
  }
};

/// `count` entries of `values` from `first` on. The vector is empty where arithmetic is skipped.
template <class Real>
Payload words(std::vector<Real>& values, long count, long first = 0) {
  return {values.empty() ? nullptr : values.data() + first, count * long{sizeof(Real)}};
}

class Messenger {
 public:
  /// A rank of MPI_COMM_WORLD.
  explicit Messenger(bool is_simulated = false);

  /// A rank that sends nothing and never waits, and adds what it would have received to `tally`.
  Messenger(int rank, Tally& tally);

  Messenger(const Messenger&) = delete;
  Messenger& operator=(const Messenger&) = delete;
  ~Messenger() { finish_sends(); }

  [[nodiscard]] int rank() const { return rank_; }

  /// MPI_Send.
  void send(Payload payload, int to, int tag);
  /// MPI_Isend; the payload must stay as it is until finish_sends().
  void start_send(Payload payload, int to, int tag);
  /// MPI_Issend: finish_sends() then waits until the receiver has asked for the message.
  void start_synchronous_send(Payload payload, int to, int tag);
  void finish_sends();

  void receive(Payload payload, int from, int tag);
  /// MPI_Irecv. Pass the result to wait_any() until it is null.
  MPI_Request start_receive(Payload payload, int from, int tag);
  /// Waits for one of the requests that are not null, makes it null and returns its position.
  int wait_any(std::span<MPI_Request> requests);

  /// MPI_Irecv, for which finish_exchange() waits.
  void expect(Payload payload, int from, int tag) { sends_.push_back(start_receive(payload, from, tag)); }
  /// MPI_Isend, to a rank that expects it and answers. In simulation it is MPI_Issend, which then takes the same time:
  /// SimGrid 3.32 keeps all other small messages in one list, and goes through that for each of them.
  void offer(Payload payload, int to, int tag) {
    is_simulated_ ? start_synchronous_send(payload, to, tag) : start_send(payload, to, tag);
  }
  /// Waits for all that was expected or offered.
  void finish_exchange() { finish_sends(); }

  /// True on a rank that sends nothing, which then counts `payload` as received in so many messages.
  bool skips_receive(Payload payload, long messages = 1);
  [[nodiscard]] bool is_dry() const { return dry_tally_ != nullptr; }

 private:
  int rank_ = 0;
  bool is_simulated_ = false;
  Tally* dry_tally_ = nullptr;
  std::vector<MPI_Request> sends_;
};

/// A row or a column of the process grid, as one of its ranks sees it.
struct Line {
  int size = 1;
  int me = 0;  // this rank's position
  int first_rank = 0;
  int stride = 1;

  static Line row_of(Grid grid, int rank) { return {grid.columns, rank % grid.columns, rank - rank % grid.columns, 1}; }
  static Line column_of(Grid grid, int rank) {
    return {grid.rows, rank / grid.columns, rank % grid.columns, grid.columns};
  }

  /// The rank at `position`, which may lie up to one turn outside the line.
  [[nodiscard]] int rank_at(int position) const { return first_rank + stride * ((position + size) % size); }
  /// How many places after `root` this rank comes, going round.
  [[nodiscard]] int distance_from(int root) const { return me >= root ? me - root : me - root + size; }
};

/// This rank's place in a binomial broadcast tree along a line.
class BinomialTree {
 public:
  BinomialTree(const Line& line, int root) : line_(line), distance_(line.distance_from(root)) {}

  [[nodiscard]] bool is_root() const { return distance_ == 0; }
  [[nodiscard]] int parent() const { return line_.rank_at(line_.me - (distance_ & -distance_)); }

  /// Visits the ranks of the children, the one with the largest subtree first.
  template <class Visit>
  void for_each_child(const Visit& visit) const {
    int reach = distance_ & -distance_;
    if (is_root()) {
      for (reach = 1; reach < line_.size;) reach *= 2;
    }
    for (int gap = reach / 2; gap > 0; gap /= 2) {
      if (distance_ + gap < line_.size) visit(line_.rank_at(line_.me + gap));
    }
  }

 private:
  Line line_;
  int distance_;
};

}  // namespace joulecast
