// Communicators, in SMPI's dialect, with their attributes and error handlers. SMPI would call a user's functions for
// those with its own handles.
#pragma once

#include "sim/engine/bridge/caller.hpp"

namespace joulecast::bridge {

int duplicate(MPI_Comm comm, MPI_Comm* copy);
int create_comm(MPI_Comm comm, MPI_Group group, MPI_Comm* part);
int create_for_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* part);
int split(MPI_Comm comm, int colour, int key, MPI_Comm* part);
int split_by_node(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part);
int free_comm(MPI_Comm* comm);
int parent_comm(MPI_Comm* parent);

int set_handler(MPI_Comm comm, MPI_Errhandler handler);
int get_handler(MPI_Comm comm, MPI_Errhandler* handler);
int free_handler(MPI_Errhandler* handler);

int create_key(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* forget, int* key, void* state);
int free_key(int* key);
int set_attribute(MPI_Comm comm, int key, void* value);
int get_attribute(MPI_Comm comm, int key, void* value, int* flag);
int delete_attribute(MPI_Comm comm, int key);
void delete_attributes(MPI_Comm comm);

}  // namespace joulecast::bridge
