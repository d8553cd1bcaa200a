// Functions, in SMPI's dialect, that SMPI lacks or that must do more than its own.
#pragma once

#include <smpi/smpi.h>

#include "sim/engine/bridge/values.hpp"

namespace joulecast::bridge {

int initialise(int* argc, char*** argv);
int initialise_threads(int* argc, char*** argv, int required, int* provided);
int is_initialised(int* flag);
int query_threads(int* provided);
int is_main_thread(int* flag);
int finalise();
int abort_job(MPI_Comm comm, int code);
int processor_name(char* name, int* length);
int detach_buffer(void* address, int* size);
int control_profiling();

int duplicate(MPI_Comm comm, MPI_Comm* copy);
int create_for_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* part);
int split(MPI_Comm comm, int colour, int key, MPI_Comm* part);
int split_by_node(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part);
int free_comm(MPI_Comm* comm);
int parent_comm(MPI_Comm* parent);
int topology_of(MPI_Comm comm, int* kind);
int set_handler(MPI_Comm comm, MPI_Errhandler handler);
int get_handler(MPI_Comm comm, MPI_Errhandler* handler);
int free_handler(MPI_Errhandler* handler);
int class_of_error(int code, int* error_class);

int match_size(int type_class, int size, MPI_Datatype* type);

/// MPI_Comm_c2f, MPI_Comm_f2c and their like.
template <Type type>
Word to_fortran(Word handle) {
  return from_smpi(type, handle, Dialect::fortran, caller());
}
template <Type type>
Word from_fortran(Word number) {
  return to_smpi(type, number, Dialect::fortran, caller());
}

}  // namespace joulecast::bridge
