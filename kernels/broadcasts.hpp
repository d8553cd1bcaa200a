// Broadcasts along a line of the process grid. All ranks of the line give the same size, and an empty one is skipped.
// The sends are synchronous, because otherwise ranks with little work would run hundreds of steps ahead and flood the
// others' buffers.
#pragma once

#include <initializer_list>

#include "kernels/messenger.hpp"

namespace joulecast {

struct Broadcast {
  Line line;
  int root;
  Payload payload;
  int tag;
};

/// One or two binomial trees side by side, in which a rank sends to all its children at once. The payloads must stay as
/// they are until Messenger::finish_sends().
void broadcast_together(Messenger& messenger, std::initializer_list<Broadcast> broadcasts);

/// A binomial tree in which a rank sends to one child after another. For S bytes on P ranks that takes
///
///   ceil(log2 P) (latency + S / bandwidth)
void broadcast_in_rounds(Messenger& messenger, const Broadcast& cast);

/// A chain from the root up the line and round, in which a rank passes one chunk on while it receives the next. With c
/// equal chunks that takes
///
///   (c + P - 2) (latency + S / c / bandwidth)
void broadcast_in_chunks(Messenger& messenger, const Broadcast& cast, long chunk);

}  // namespace joulecast
