// The functions, in SMPI's dialect, that later call the caller's own code in its dialect: operations and attributes.
#pragma once

#include <smpi/smpi.h>

namespace joulecast::bridge {

int create_op(MPI_User_function* function, int commutes, MPI_Op* op);

int create_key(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* forget, int* key, void* state);
int free_key(int* key);
int set_attribute(MPI_Comm comm, int key, void* value);
int get_attribute(MPI_Comm comm, int key, void* value, int* flag);
int delete_attribute(MPI_Comm comm, int key);

int copy_attributes(MPI_Comm from, MPI_Comm to);
int delete_attributes(MPI_Comm comm);

}  // namespace joulecast::bridge
