#include "kernels/messenger.hpp"

#include <algorithm>

namespace joulecast {
namespace {

// Kernels refuse problems whose messages would not fit an int.
int count_of(Payload payload) { return static_cast<int>(payload.size); }

}  // namespace

Messenger::Messenger(bool is_simulated) : is_simulated_(is_simulated) { MPI_Comm_rank(MPI_COMM_WORLD, &rank_); }

Messenger::Messenger(int rank, Tally& tally) : rank_(rank), dry_tally_(&tally) {}

void Messenger::send(Payload payload, int to, int tag) {
  if (dry_tally_ != nullptr) return;
  MPI_Send(payload.data, count_of(payload), MPI_BYTE, to, tag, MPI_COMM_WORLD);
}

void Messenger::start_send(Payload payload, int to, int tag) {
  if (dry_tally_ != nullptr) return;
  MPI_Isend(payload.data, count_of(payload), MPI_BYTE, to, tag, MPI_COMM_WORLD, &sends_.emplace_back());
}

void Messenger::start_synchronous_send(Payload payload, int to, int tag) {
  if (dry_tally_ != nullptr) return;
  MPI_Issend(payload.data, count_of(payload), MPI_BYTE, to, tag, MPI_COMM_WORLD, &sends_.emplace_back());
}

void Messenger::finish_sends() {
  if (!sends_.empty() && dry_tally_ == nullptr)
    MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
  sends_.clear();
}

bool Messenger::skips_receive(Payload payload, long messages) {
  if (dry_tally_ == nullptr) return false;
  dry_tally_->messages += messages;
  dry_tally_->message_bytes += Bytes(static_cast<double>(payload.size));
  return true;
}

void Messenger::receive(Payload payload, int from, int tag) {
  if (skips_receive(payload)) return;
  MPI_Recv(payload.data, count_of(payload), MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

MPI_Request Messenger::start_receive(Payload payload, int from, int tag) {
  MPI_Request request = nullptr;  // pending, as far as a dry run's wait_any() is concerned
  if (!skips_receive(payload)) {
    MPI_Irecv(payload.data, count_of(payload), MPI_BYTE, from, tag, MPI_COMM_WORLD, &request);
  }
  return request;
}

int Messenger::wait_any(std::span<MPI_Request> requests) {
  int position = 0;
  if (dry_tally_ == nullptr) {
    MPI_Waitany(static_cast<int>(requests.size()), requests.data(), &position, MPI_STATUS_IGNORE);
  } else {
    while (requests[position] == MPI_REQUEST_NULL) ++position;
    requests[position] = MPI_REQUEST_NULL;
  }
  return position;
}

}  // namespace joulecast
