// The message patterns of BLACS and the PBLAS (ScaLAPACK 2.2), from which the skeletons of its routines are built.
// A skeleton sends what the library sends and states the work that it does, but can start at any step. Tests hold it
// to the library, rank by rank.
#pragma once

#include <cstdint>

#include "kernels/blas_work.hpp"
#include "kernels/block_cyclic.hpp"
#include "kernels/messenger.hpp"
#include "kernels/seam.hpp"

namespace joulecast {

/// The width of the pieces into which the PBLAS cut their operands, whatever the block size: PILAENV's answer.
inline constexpr int pblas_width = 32;

enum class Topology : std::uint8_t { tree, increasing_ring, decreasing_ring, split_ring };

class PblasSkeleton {
 public:
  PblasSkeleton(const Problem& problem, Seam& seam, Messenger& messenger);

  const int n;
  const BlasWork blas;
  const BlockCyclic rows;
  const BlockCyclic columns;
  const Line grid_row;
  const Line grid_column;

  [[nodiscard]] Payload words(long count) const { return {nullptr, count * word_size(blas.precision)}; }
  static Payload integers(long count) { return {nullptr, count * 4}; }

  void work(const Work& work) { seam_.state(work); }
  void repeat(int count, bool leads, const std::function<void(int)>& turn) { seam_.repeat(count, leads, turn); }
  /// A product, unless it is empty.
  void gemm(int m, int width, int k);

  /// xGESD2D, which never blocks, and xGERV2D.
  void send(const Line& line, int to, Payload payload);
  void receive(const Line& line, int from, Payload payload);
  /// Both, with a rank that does the same.
  void exchange(const Line& line, int with, Payload payload);
  /// One message, for the two ranks that it concerns; none if they are the same.
  void transfer(const Line& line, int from, int to, Payload payload);
  /// Waits for earlier send()s, which BLACS does when it needs their buffers.
  void finish_sends() { messenger_.finish_sends(); }

  /// xGEBS2D and xGEBR2D. Empty ones are skipped.
  void broadcast(const Line& line, int root, Payload payload, Topology topology);
  /// xGSUM2D to one rank, as SMPI reduces by default: everyone sends to the root.
  void sum_to(const Line& line, int root, Payload payload);

  /// PB_CInV: brings a panel from `root` to the ranks of the line that hold the indices from `first` to before `end`.
  void spread(const Line& line, const BlockCyclic& layout, int root, int first, int end, Payload payload,
              Topology topology);

 private:
  Seam& seam_;
  Messenger& messenger_;
};

}  // namespace joulecast
