#pragma once

#include <mpi.h>

#include <string>
#include <vector>

namespace joulecast {

/// A communicator that is freed with this object. Making, using and dropping one are collective.
class Communicator {
 public:
  static Communicator copy_of(MPI_Comm comm) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &copy);
    return Communicator(copy);
  }

  /// The ranks of `comm` that share the caller's node, in the same order.
  static Communicator node_of(MPI_Comm comm) {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    return Communicator(node);
  }

  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() {
    // A monitor in main()'s own scope outlives MPI_Finalize.
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&comm_);
  }

  [[nodiscard]] MPI_Comm get() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// All ranks' plain values, in the order of the ranks.
  template <class Container>
  [[nodiscard]] Container join(const Container& own) const {
    const int bytes = static_cast<int>(own.size() * sizeof own[0]);
    std::vector<int> sizes(size_);
    MPI_Allgather(&bytes, 1, MPI_INT, sizes.data(), 1, MPI_INT, comm_);
    std::vector<int> starts(size_ + 1);
    for (int rank = 0; rank < size_; ++rank) starts[rank + 1] = starts[rank] + sizes[rank];
    Container all;
    all.resize(starts.back() / sizeof own[0]);
    MPI_Allgatherv(own.data(), bytes, MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE, comm_);
    return all;
  }

  /// The text of the first rank that has any.
  [[nodiscard]] std::string first_text(const std::string& own) const {
    int first = own.empty() ? size_ : rank_;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_);
    return first == size_ ? "" : join(rank_ == first ? own : "");
  }

 private:
  explicit Communicator(MPI_Comm comm) : comm_(comm) {
    MPI_Comm_rank(comm, &rank_);
    MPI_Comm_size(comm, &size_);
  }

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace joulecast
