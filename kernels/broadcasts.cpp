#include "kernels/broadcasts.hpp"

#include <array>
#include <cassert>

namespace joulecast {

void broadcast_together(Messenger& messenger, std::initializer_list<Broadcast> broadcasts) {
  const auto forward = [&](const Broadcast& cast) {
    BinomialTree(cast.line, cast.root).for_each_child([&](int child) {
      messenger.start_synchronous_send(cast.payload, child, cast.tag);
    });
  };
  std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  assert(broadcasts.size() <= requests.size());
  int awaited = 0;
  for (const Broadcast& cast : broadcasts) {
    const BinomialTree tree(cast.line, cast.root);
    if (cast.payload.size == 0) continue;
    if (tree.is_root()) {
      forward(cast);
    } else {
      requests.at(&cast - broadcasts.begin()) = messenger.start_receive(cast.payload, tree.parent(), cast.tag);
      ++awaited;
    }
  }
  for (; awaited > 0; --awaited) forward(broadcasts.begin()[messenger.wait_any(requests)]);
}

void broadcast_in_rounds(Messenger& messenger, const Broadcast& cast) {
  if (cast.payload.size == 0) return;
  const BinomialTree tree(cast.line, cast.root);
  if (!tree.is_root()) messenger.receive(cast.payload, tree.parent(), cast.tag);
  tree.for_each_child([&](int child) {
    messenger.start_synchronous_send(cast.payload, child, cast.tag);
    messenger.finish_sends();
  });
}

void broadcast_in_chunks(Messenger& messenger, const Broadcast& cast, long chunk) {
  const Line& line = cast.line;
  if (line.size == 1 || cast.payload.size == 0) return;
  const int distance = line.distance_from(cast.root);
  if (distance == 0 ? messenger.is_dry() : messenger.skips_receive(cast.payload, (cast.payload.size - 1) / chunk + 1))
    return;
  for (long first = 0; first < cast.payload.size; first += chunk) {
    const Payload part = cast.payload.part(first, chunk);
    if (distance > 0) messenger.receive(part, line.rank_at(line.me - 1), cast.tag);
    messenger.finish_sends();
    if (distance + 1 < line.size) messenger.start_synchronous_send(part, line.rank_at(line.me + 1), cast.tag);
  }
  messenger.finish_sends();
}

}  // namespace joulecast
