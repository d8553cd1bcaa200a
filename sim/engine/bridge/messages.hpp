// Point-to-point messages, in SMPI's dialect. SMPI carries them as bytes.
#pragma once

#include "sim/engine/bridge/datatypes.hpp"
#include "sim/engine/bridge/requests.hpp"

namespace joulecast::bridge {

enum class Way : std::uint8_t { send, synchronous, buffered, receive };

struct Message {
  Way way;
  Data data;
  int peer;
  int tag;
  MPI_Comm comm;
};

/// Blocking.
int transfer(const Message& message, MPI_Status* status);
MPI_Request open_message(const Message& message, bool is_persistent);

template <Way way>
int send(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  return transfer({way, {buffer, count, type}, to, tag, comm}, MPI_STATUS_IGNORE);
}

int receive(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status);

/// MPI_Isend or its like; if `is_persistent`, MPI_Send_init or its like.
template <Way way, bool is_persistent>
int post(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
  *request = open_message({way, {buffer, count, type}, peer, tag, comm}, is_persistent);
  return MPI_SUCCESS;
}

int send_and_receive(const void* out, int out_count, MPI_Datatype out_type, int to, int out_tag, void* in, int in_count,
                     MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status* status);
int send_and_replace(void* buffer, int count, MPI_Datatype type, int to, int out_tag, int from, int in_tag,
                     MPI_Comm comm, MPI_Status* status);

int iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status);
int probe(int source, int tag, MPI_Comm comm, MPI_Status* status);

}  // namespace joulecast::bridge
