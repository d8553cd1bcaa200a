/* solve N: solves a random system of order N with ScaLAPACK's PDGESV, on the squarest grid of ranks. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
void Cblacs_gridinfo(int, int*, int*, int*, int*);
int numroc_(const int*, const int*, const int*, const int*, const int*);
void pdgesv_(const int*, const int*, double*, const int*, const int*, const int*, int*, double*, const int*, const int*,
             const int*, int*);

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1000, block = 64, zero = 0, one = 1;
  int rank, ranks, grid, sides[2] = {0, 0}, row, column, info;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, sides);
  Cblacs_get(0, 0, &grid);
  Cblacs_gridinit(&grid, "Row", sides[1], sides[0]);
  Cblacs_gridinfo(grid, &sides[0], &sides[1], &row, &column);

  const int rows = numroc_(&n, &block, &row, &zero, &sides[0]), columns = numroc_(&n, &block, &column, &zero, &sides[1]);
  const int layout_a[9] = {1, grid, n, n, block, block, 0, 0, rows > 0 ? rows : 1};
  const int layout_b[9] = {1, grid, n, 1, block, block, 0, 0, rows > 0 ? rows : 1};
  double* a = malloc(sizeof(double) * rows * columns + 1);
  double* b = calloc(rows + 1, sizeof(double));
  int* pivots = malloc(sizeof(int) * (rows + block));
  srand48(rank);
  for (long i = 0; i < (long)rows * columns; ++i) b[i % rows] += a[i] = drand48() - 0.5;
  /* With each row's sum as b, the solution is all ones. */
  MPI_Comm line;
  MPI_Comm_split(MPI_COMM_WORLD, row, column, &line);
  MPI_Allreduce(MPI_IN_PLACE, b, rows, MPI_DOUBLE, MPI_SUM, line);

  const double start = MPI_Wtime();
  pdgesv_(&n, &one, a, &one, &one, layout_a, pivots, b, &one, &one, layout_b, &info);
  const double time = MPI_Wtime() - start;
  double error = 0;
  for (int i = 0; column == 0 && i < rows; ++i) error = fabs(b[i] - 1) > error ? fabs(b[i] - 1) : error;
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("n = %d: %s in %.3g s\n", n, info == 0 && error < 1e-6 ? "solved" : "NOT solved", time);
  return MPI_Finalize();
}
