#include "sim/model/caches.hpp"

#include <cmath>

namespace joulecast {

double miss_ratio(const Platform& platform, int ranks, Bytes working_set) {
  const Bytes capacity = platform.memory.shared_cache + platform.memory.core_cache * ranks;
  return working_set <= capacity ? 0 : 1 - std::pow(capacity / working_set, platform.memory.miss_exponent);
}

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
  return miss_ratio(platform_, ranks, working_set);
}

}  // namespace joulecast
