/* Measures the time and energy of named regions of an MPI program. docs/measuring.md has an example.
 *
 * The last rank of each node reads that node's meter, and a barrier within the node brackets each region. Counters
 * cover whole sockets, so the nodes should be yours alone. An energy that was not measured is NAN, never 0.
 *
 * Functions marked collective must be called by all ranks of the communicator, with the same arguments and from one
 * thread. Those that return int give 0, or -1 with the cause in joulecast_monitor_message(). */
#ifndef JOULECAST_MONITOR_H
#define JOULECAST_MONITOR_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct joulecast_monitor joulecast_monitor;

/* One socket's part of a region, over all the times that it was entered. */
typedef struct joulecast_socket_result {
  int node;   /* numbered in the order of their first ranks */
  int socket; /* -1 on a node without a meter, which has this one entry */
  double time_s;
  double package_j;
  double dram_j;
  double other_load; /* cores of the node that were busy with anything but these ranks */
} joulecast_socket_result;

typedef struct joulecast_result {
  double time_s;    /* of the slowest node */
  double package_j; /* of all nodes; NAN unless all measured it */
  double dram_j;
  double other_load; /* of the busiest node */
  int socket_count;
  const joulecast_socket_result* sockets; /* valid until the next call on the monitor */
} joulecast_result;

/* One GPU's part of a region. Its counter moves about every 0.1 s, so a region of under a second has NAN. */
typedef struct joulecast_gpu_result {
  int node;
  int gpu; /* as nvidia-smi numbers them */
  double time_s;
  double gpu_j;
} joulecast_gpu_result;

typedef struct joulecast_gpus_result {
  double gpu_j; /* of all GPUs; NAN if there are none, or if one was not measured */
  int gpu_count;
  const joulecast_gpu_result* gpus; /* valid until the next call on the monitor */
} joulecast_gpus_result;

/* Collective, after MPI_Init. A monitor without a meter still times its regions. */
joulecast_monitor* joulecast_monitor_open(MPI_Comm comm);

/* Collective, before MPI_Finalize. */
void joulecast_monitor_close(joulecast_monitor* monitor);

/* The meter of the first node, or NULL unless every node has one; the message then says why. */
const char* joulecast_monitor_meter(const joulecast_monitor* monitor);

/* The cause of the last failure, or of the lack of an energy; empty if there is none. */
const char* joulecast_monitor_message(const joulecast_monitor* monitor);

/* Collective. Regions may nest and overlap, and a region that is entered again adds up. */
int joulecast_monitor_begin(joulecast_monitor* monitor, const char* region);
int joulecast_monitor_end(joulecast_monitor* monitor, const char* region);

/* Collective. Every rank gets the result. */
int joulecast_monitor_result(joulecast_monitor* monitor, const char* region, joulecast_result* result);

/* Collective. The same for the NVIDIA GPUs of the nodes. Synchronise a GPU before a region begins and ends. */
int joulecast_monitor_gpu_result(joulecast_monitor* monitor, const char* region, joulecast_gpus_result* result);

/* Collective. Rank 0 replaces the file with a CSV table of each GPU's power since the monitor was opened. */
int joulecast_monitor_write_gpu_timeline(joulecast_monitor* monitor, const char* path);

/* Collective. Rank 0 replaces the file with a CSV table of each region, node and socket. */
int joulecast_monitor_write(joulecast_monitor* monitor, const char* path);

#ifdef __cplusplus
}
#endif

#endif
