// Requests, in SMPI's dialect. Each wraps one of SMPI's, because there MPI_Testall loses statuses, MPI_Testany misses
// short sends, a persistent send packs its data only once, and a request to MPI_PROC_NULL is never freed.
#pragma once

#include <smpi/smpi.h>

#include <tuple>

namespace joulecast::bridge {

struct Message {
  void* buffer;
  int count;
  MPI_Datatype type;
  int peer;
  int tag;
  MPI_Comm comm;
};

using Starter = int (*)(const Message&, MPI_Request*);

int open_message(Starter starter, const Message& message, bool is_persistent, MPI_Request* request);

/// MPI_Isend or its like, by SMPI's `post`; if `is_persistent`, MPI_Send_init or its like.
template <auto post, bool is_persistent = false>
int message(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
  const Starter starter = [](const Message& each, MPI_Request* own) {
    return post(each.buffer, each.count, each.type, each.peer, each.tag, each.comm, own);
  };
  return open_message(starter, {buffer, count, type, peer, tag, comm}, is_persistent, request);
}

/// Wraps SMPI's request for a collective operation.
void open_collective(MPI_Request* request);

template <auto post>
struct Collective;

template <class... Parameters, int (*post)(Parameters...)>
struct Collective<post> {
  static int start(Parameters... arguments) {
    const int error = post(arguments...);
    if (error == MPI_SUCCESS) open_collective(std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...)));
    return error;
  }
};

int start(MPI_Request* request);
int start_all(int count, MPI_Request* requests);
int cancel(MPI_Request* request);
int free_request(MPI_Request* request);
int get_status(MPI_Request request, int* flag, MPI_Status* status);

int wait(MPI_Request* request, MPI_Status* status);
int wait_all(int count, MPI_Request* requests, MPI_Status* statuses);
int wait_any(int count, MPI_Request* requests, int* index, MPI_Status* status);
int wait_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses);
int test(MPI_Request* request, int* flag, MPI_Status* status);
int test_all(int count, MPI_Request* requests, int* flag, MPI_Status* statuses);
int test_any(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status);
int test_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses);

int iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status);
int probe(int source, int tag, MPI_Comm comm, MPI_Status* status);

/// SMPI's own ignores the tags, and reports a wrong source, where a rank sends to itself.
int send_and_receive(void* out, int out_count, MPI_Datatype out_type, int to, int out_tag, void* in, int in_count,
                     MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status* status);
int send_and_replace(void* buffer, int count, MPI_Datatype type, int to, int out_tag, int from, int in_tag,
                     MPI_Comm comm, MPI_Status* status);

}  // namespace joulecast::bridge
