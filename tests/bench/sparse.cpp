// Compiled for this very processor, so that the yardsticks are as fast as they can be.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "kernels/sparse/loops.hpp"
#include "kernels/sparse/poisson.hpp"
#include "kernels/sparse/sparse_work.hpp"
#include "tests/bench/benchmarks.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {
namespace {

/// The same system in PETSc's CSR format, and its CG without a preconditioner. Prints the seconds of an iteration.
constexpr const char* petsc_program = R"(#include <petscksp.h>
#include <stdlib.h>
int main(int argc, char** argv) {
  const int n = atoi(argv[1]), points = atoi(argv[2]), iterations = atoi(argv[3]);
  PetscInitialize(NULL, NULL, NULL, NULL);
  Mat a;
  MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, n * n * n, n * n * n, points, NULL, points / 3, NULL, &a);
  PetscInt first, end;
  MatGetOwnershipRange(a, &first, &end);
  for (PetscInt row = first; row < end; ++row) {
    PetscInt columns[27], count = 0;
    PetscScalar values[27];
    for (int k = 0; k < 27; ++k) {
      const int dx = k % 3 - 1, dy = k / 3 % 3 - 1, dz = k / 9 - 1;
      const unsigned x = row % n + dx, y = row / n % n + dy, z = row / n / n + dz;
      if (x >= n || y >= n || z >= n || (points == 7 && abs(dx) + abs(dy) + abs(dz) > 1)) continue;
      columns[count] = (z * n + y) * n + x;
      values[count++] = k == 13 ? points - 1 : -1;
    }
    MatSetValues(a, 1, &row, count, columns, values, INSERT_VALUES);
  }
  MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
  Vec x, b;
  MatCreateVecs(a, &x, &b);
  VecSetRandom(b, NULL);
  KSP solver;
  PC none;
  KSPCreate(PETSC_COMM_WORLD, &solver);
  KSPSetOperators(solver, a, a);
  KSPSetType(solver, KSPCG);
  KSPSetNormType(solver, KSP_NORM_NATURAL); /* its cheapest: no third dot product */
  KSPGetPC(solver, &none);
  PCSetType(none, PCNONE);
  KSPSetTolerances(solver, 1e-50, 1e-50, 1e50, iterations);
  KSPSolve(solver, b, x);
  const double start = MPI_Wtime();
  KSPSolve(solver, b, x);
  PetscInt done;
  KSPGetIterationNumber(solver, &done);
  PetscPrintf(PETSC_COMM_WORLD, "%g\n", (MPI_Wtime() - start) / done);
  return PetscFinalize();
})";

struct Loop {
  const char* name;
  double bytes;
  std::function<void()> run;
  double best = 1e9;

  [[nodiscard]] double rate() const { return bytes / best; }
};

[[gnu::noinline]] double sum_of(const std::vector<double>& values) {
  const std::size_t n = values.size();
  double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
  for (std::size_t i = 0; i < n; ++i) sum += values[i];
  return sum;
}

/// The loops take turns, and each keeps its best time.
void compare_with_streaming(int n, int stencil) {
  const Poisson poisson(n, stencil, {});
  const Csr<double> matrix = poisson.part<double>(0).inner;
  const std::vector<double> x = poisson.solution(0);
  std::vector<double> y = x;
  constexpr std::size_t size = 1U << 26U;
  std::vector<double> a(size, 1);
  const std::vector<double> b = a;
  const std::vector<double> c = a;
  const double factor = 1 + x.front();
  std::array<Loop, 4> loops = {{
      {"spmv", product_bytes(Precision::double_precision, matrix.rows(), matrix.entries()).value,
       [&] { Loops<double>::multiply_inner(matrix, {Form::product, x, y}); }},
      {"triad", 24.0 * size,
       [&] { std::ranges::transform(b, c, a.begin(), [factor](double p, double q) { return p + factor * q; }); }},
      {"sum", 8.0 * size, [&] { y.front() = sum_of(a); }},
      {"a[i] *= s", 16.0 * size,
       [&] { std::ranges::transform(a, a.begin(), [factor](double p) { return p * factor; }); }},
  }};
  for (int turn = 0; turn < 15; ++turn) {
    for (Loop& loop : loops) loop.best = std::min(loop.best, seconds_of(loop.run));
  }
  fmt::print("{:>2} points, n = {}:", stencil, n);
  for (const Loop& loop : loops)
    fmt::print("  {} {:.1f} GB/s ({:.0f} %)", loop.name, loop.rate() / 1e9, 100 * loops[0].rate() / loop.rate());
  fmt::print("\n");
}

void compare_with_petsc(const Sandbox& sandbox, int ranks, int n, int stencil) {
  const int iterations = n < 100 ? 100 : 30;
  double ours = 1e9;
  double theirs = 1e9;
  for (int turn = 0; turn < 3; ++turn) {
    const Json run =
        sandbox
            .native(ranks, fmt::format("cg --n {} --stencil {} --iterations {} --format json", n, stencil, iterations))
            .json();
    ours = std::min(ours, number(run, "time_s") / iterations);
    theirs = std::min(
        theirs,
        sandbox.run(fmt::format("OPENBLAS_NUM_THREADS=1 mpirun -np {} ./petsc {} {} {}", ranks, n, stencil, iterations))
            .json()
            .get<double>());
  }
  fmt::print("{:>2} points, n = {:>3} on {}: cg {:7.3f} ms, PETSc {:7.3f} ms, {:.2f} of its time\n", stencil, n, ranks,
             1e3 * ours, 1e3 * theirs, ours / theirs);
}

}  // namespace

void bench_sparse() {
  fmt::print("\n== spmv on one core, and its share of the bandwidth of three streaming loops\n");
  compare_with_streaming(200, 7);
  compare_with_streaming(130, 27);
  fmt::print("\n== An iteration of cg against one of PETSc\n");
  const Sandbox sandbox;
  sandbox.write("petsc.c", petsc_program);
  const Output built = sandbox.run("mpicc -O2 petsc.c -o petsc $(pkg-config --cflags --libs PETSc)");
  if (built.status != 0) throw std::runtime_error(built.err);
  for (const int ranks : {1, 2}) {
    for (const auto& [n, stencil] : {std::pair(40, 7), {160, 7}, {30, 27}, {110, 27}})
      compare_with_petsc(sandbox, ranks, n, stencil);
  }
}

void bench_sparse_sweeps() {
  const Sandbox sandbox;
  fmt::print("\n== Iterations, estimated and counted on 2 ranks\n");
  for (const char* kernel : {"cg", "pcg"}) {
    for (const auto& [n, stencil] : {std::pair(128, 7), {150, 7}, {256, 7}, {128, 27}, {150, 27}}) {
      if (kernel == std::string_view("cg") && n == 256) continue;
      fmt::print(
          "{:<3} {:>2} points, n = {}: {} and {}\n", kernel, stencil, n,
          number(sandbox.simulate(fmt::format("kernel: {}\nn: {}\nstencil: {}\nranks: 2\n", kernel, n, stencil))[0],
                 "iterations"),
          number(sandbox.native(2, fmt::format("{} --n {} --stencil {} --format json", kernel, n, stencil)).json(),
                 "iterations"));
    }
  }
  fmt::print("\n== Sampling\n");
  for (const auto& [kernel, stencil, ranks] : {std::tuple("cg", 7, 144),
                                               {"pcg", 7, 144},
                                               {"pcg", 27, 144},
                                               {"spmv", 7, 1296},
                                               {"cg", 7, 1296},
                                               {"cg", 27, 1296},
                                               {"pcg", 7, 1296},
                                               {"pcg", 27, 1296},
                                               {"cg", 7, 10'000}}) {
    sandbox.write("s.yaml",
                  fmt::format("platform: marconi-a3\nkernel: {}\nstencil: {}\nn: 90\nscaling: weak\nranks: {}\n",
                              kernel, stencil, ranks));
    const Output output = sandbox.run("joulecast simulate s.yaml --format json");
    fmt::print("{:<4} {:>2} points on {:>5} ranks, {:>4} iterations: {:5.1f} s, {:.0f} MB\n", kernel, stencil, ranks,
               number(output.json()[0], "iterations"), output.cpu_seconds, output.peak_bytes / 1e6);
  }
}

}  // namespace joulecast::testing
