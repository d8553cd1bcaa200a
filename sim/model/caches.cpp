#include "sim/model/caches.hpp"

namespace joulecast {

Caches::Caches(const Platform& platform, const Layout& layout)
    : platform_(platform), layout_(layout), streamed_by_rank_(layout.ranks()), streamed_by_socket_(layout.sockets()) {}

void Caches::clear() {
  streamed_by_rank_.assign(layout_.ranks(), {});
  streamed_by_socket_.assign(layout_.sockets(), {});
}

double Caches::touch(int rank, const Work& work) {
  const int socket = layout_.socket_of(rank);
  const int ranks = layout_.ranks_on(socket);
  Bytes working_set = work.working_set * ranks;
  if (work.work_class == WorkClass::streaming) {
    streamed_by_socket_[socket] += work.working_set - streamed_by_rank_[rank];
    streamed_by_rank_[rank] = work.working_set;
    working_set = streamed_by_socket_[socket];
  }
  const Bytes capacity = platform_.memory.shared_cache + platform_.memory.core_cache * ranks;
  if (working_set <= capacity) return 0;
  const double squared = (capacity / working_set) * (capacity / working_set);
  return 1 - squared * squared;
}

}  // namespace joulecast
