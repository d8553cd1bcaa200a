/* Calls the BLAS in the way that the first argument names, and prints a result. */
#include <complex.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) if (strcmp(argv[1], name) == 0)

enum { row_major = 101, no_transpose = 111, upper = 121, non_unit = 131, right = 142 };
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*);
void zgemv_(const char*, const int*, const int*, const void*, const void*, const int*, const void*, const int*,
            const void*, void*, const int*);
double complex zdotu_(const int*, const void*, const int*, const void*, const int*);
void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int, double, double*, int);
void cblas_dtrsm(int, int, int, int, int, int, int, double, const double*, int, double*, int);
void cblas_dswap(int, double*, int, double*, int);
float cblas_sdot(int, const float*, int, const float*, int);

int main(int argc, char** argv) {
  const int m = 300, n = 200, k = 100, one = 1;
  const double two = 2, zero = 0;
  const double complex unit = 1, none = 0;
  static double a[200000], b[200000], c[200000];
  static float x[1000];
  MPI_Init(&argc, &argv);
  for (int i = 0; i < 200000; ++i) a[i] = b[i] = x[i % 1000] = 1;
  for (int turn = 0; turn < (argc > 2 ? atoi(argv[2]) : 1); ++turn) {
    CASE("dgemm") dgemm_("N", "N", &m, &n, &k, &two, a, &m, b, &k, &zero, c, &m);
    CASE("cblas_dgemm") cblas_dgemm(row_major, no_transpose, no_transpose, m, n, k, 2, a, k, b, n, 0, c, n);
    CASE("cblas_dtrsm") cblas_dtrsm(row_major, right, upper, no_transpose, non_unit, m, n, 3, a, n, b, n), c[0] = b[0];
    CASE("zgemv") zgemv_("N", &m, &n, &unit, a, &m, b, &one, &none, c, &one), c[0] = c[1];
    CASE("zdotu") c[0] = cimag(zdotu_(&m, a, &one, b, &one));
    CASE("columns") cblas_dswap(m, a, 1, b, 1);
    CASE("rows") cblas_dswap(m, a, n, b, n);
    CASE("cblas_sdot") c[0] = cblas_sdot(1000, x, 1, x, 1);
  }
  printf("%g\n", c[0]);
  return MPI_Finalize();
}
