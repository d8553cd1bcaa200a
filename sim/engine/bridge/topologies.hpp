// Cartesian topologies, in SMPI's dialect. SMPI's own picks other dimensions than Open MPI does, which would change a
// program's decomposition, and gives wrong coordinates in a part of a grid. Ranks are never reordered.
#pragma once

#include <smpi/smpi.h>

namespace joulecast::bridge {

int choose_dimensions(int ranks, int count, int* sizes);
int create_grid(MPI_Comm comm, int count, const int* sizes, const int* periodic, int reorder, MPI_Comm* grid);
int split_grid(MPI_Comm comm, const int* kept, MPI_Comm* part);
int topology_of(MPI_Comm comm, int* kind);
int count_dimensions(MPI_Comm comm, int* count);
int describe_grid(MPI_Comm comm, int room, int* sizes, int* periodic, int* coordinates);
int rank_at(MPI_Comm comm, const int* coordinates, int* rank);
int coordinates_of(MPI_Comm comm, int rank, int room, int* coordinates);
int neighbours(MPI_Comm comm, int dimension, int distance, int* behind, int* ahead);

}  // namespace joulecast::bridge
