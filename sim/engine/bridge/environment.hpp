// Starting and ending, and what MPI tells of its surroundings, in SMPI's dialect.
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

int class_of_error(int code, int* error_class);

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
