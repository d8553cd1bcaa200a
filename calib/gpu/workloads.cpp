#include "calib/gpu/workloads.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/sparse/poisson.hpp"
#include "kernels/system.hpp"

namespace joulecast {
namespace {

constexpr double one = 1;
constexpr double zero = 0;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(fmt::format("CUDA says: {}", cudaGetErrorString(status)));
}

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error(fmt::format("cuSPARSE says: {}", cusparseGetErrorString(status)));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(fmt::format("cuBLAS fails with status {}", static_cast<int>(status)));
}

/// Owns what `create` puts into its first argument.
template <class Handle, class Create, class Destroy>
std::shared_ptr<std::remove_pointer_t<Handle>> owned(const Create& create, Destroy destroy) {
  Handle handle = nullptr;
  check(create(&handle));
  return {handle, destroy};
}

/// In the GPU's memory.
template <class Item>
class Array {
 public:
  explicit Array(std::size_t size)
      : bytes_(size * sizeof(Item)),
        memory_(owned<void*>([&](void** at) { return cudaMalloc(at, bytes_ + 1); }, cudaFree)) {}

  explicit Array(const std::vector<Item>& values) : Array(values.size()) {
    check(cudaMemcpy(get(), values.data(), bytes_, cudaMemcpyHostToDevice));
  }

  [[nodiscard]] Item* get() const { return static_cast<Item*>(memory_.get()); }
  void copy_from(const Array& other) const { check(cudaMemcpy(get(), other.get(), bytes_, cudaMemcpyDeviceToDevice)); }

 private:
  std::size_t bytes_;
  std::shared_ptr<void> memory_;
};

/// Power depends on how many bits switch, so the numbers must not be round.
std::vector<double> noise(std::size_t size) {
  std::vector<double> values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<double>(scramble(i)) / 0x1p64 - 0.5;
  return values;
}

class Blas {
 public:
  [[nodiscard]] cublasHandle_t get() const { return handle_.get(); }

  void axpy(int n, double a, const Array<double>& x, const Array<double>& y) const {
    check(cublasDaxpy(get(), n, &a, x.get(), 1, y.get(), 1));
  }

  [[nodiscard]] double dot(int n, const Array<double>& x, const Array<double>& y) const {
    double sum = 0;
    check(cublasDdot(get(), n, x.get(), 1, y.get(), 1, &sum));
    return sum;
  }

 private:
  std::shared_ptr<cublasContext> handle_ = owned<cublasHandle_t>(cublasCreate, cublasDestroy);
};

class Copy : public GpuWorkload {
 public:
  explicit Copy(int n)
      : n_(n), source_(n), pinned_(owned<void*>([n](void** at) { return cudaMallocHost(at, n); }, cudaFreeHost)) {}

  void turn() override { check(cudaMemcpy(pinned_.get(), source_.get(), n_, cudaMemcpyDeviceToHost)); }

 private:
  int n_;
  Array<char> source_;
  std::shared_ptr<void> pinned_;
};

class Stream : public GpuWorkload {
 public:
  explicit Stream(int n) : n_(n), x_(noise(n)), y_(n) { y_.copy_from(x_); }

  void turn() override { blas_.axpy(n_, weight_ = -weight_, x_, y_); }

 private:
  int n_;
  Array<double> x_;
  Array<double> y_;
  Blas blas_;
  double weight_ = 0.3;
};

class Gemm : public GpuWorkload {
 public:
  explicit Gemm(int n)
      : n_(n),
        a_(noise(static_cast<std::size_t>(n) * n)),
        b_(static_cast<std::size_t>(n) * n),
        c_(static_cast<std::size_t>(n) * n) {
    b_.copy_from(a_);
  }

  void turn() override {
    check(cublasDgemm(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &one, a_.get(), n_, b_.get(), n_, &zero,
                      c_.get(), n_));
  }

 private:
  int n_;
  Array<double> a_;
  Array<double> b_;
  Array<double> c_;
  Blas blas_;
};

/// A turn is q = A p.
class Product : public GpuWorkload {
 public:
  explicit Product(const Poisson& poisson) : Product(poisson, poisson.part<double>(0).inner) {}

  void turn() override {
    check(cusparseSpMV(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), in_.get(), &zero,
                       out_.get(), CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, buffer_.get()));
  }

  /// Whether the product of p is b, to this share of b.
  [[nodiscard]] bool gives_b(double share) {
    Product::turn();
    blas.axpy(rows, -1, b, q);
    return blas.dot(rows, q, q) <= share * share * blas.dot(rows, b, b);
  }

  int rows;
  Blas blas;
  Array<double> p;
  Array<double> q;
  Array<double> b;

 private:
  Product(const Poisson& poisson, const Csr<double>& csr)
      : rows(csr.rows()),
        p(poisson.solution(0)),
        q(rows),
        b(poisson.right_hand_side(0)),
        starts_(csr.starts),
        columns_(csr.columns),
        values_(csr.values) {
    matrix_ = owned<cusparseSpMatDescr_t>(
        [&](cusparseSpMatDescr_t* at) {
          return cusparseCreateCsr(at, rows, rows, csr.entries(), starts_.get(), columns_.get(), values_.get(),
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
        },
        cusparseDestroySpMat);
    const auto describe = [&](const Array<double>& vector) {
      return owned<cusparseDnVecDescr_t>(
          [&](cusparseDnVecDescr_t* at) { return cusparseCreateDnVec(at, rows, vector.get(), CUDA_R_64F); },
          cusparseDestroyDnVec);
    };
    in_ = describe(p);
    out_ = describe(q);
    std::size_t bytes = 0;
    check(cusparseSpMV_bufferSize(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), in_.get(),
                                  &zero, out_.get(), CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, &bytes));
    buffer_ = Array<char>(bytes);
    if (!gives_b(1e-8)) throw std::runtime_error("cuSPARSE's product is wrong");
  }

  Array<int> starts_;
  Array<int> columns_;
  Array<double> values_;
  Array<char> buffer_{std::size_t{0}};
  std::shared_ptr<cusparseContext> handle_ = owned<cusparseHandle_t>(cusparseCreate, cusparseDestroy);
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  std::shared_ptr<cusparseDnVecDescr> in_;
  std::shared_ptr<cusparseDnVecDescr> out_;
};

/// Classical CG, which starts again when it has converged.
class Iteration : public GpuWorkload {
 public:
  explicit Iteration(const Poisson& poisson) : a_(poisson), x_(a_.rows), r_(a_.rows) {
    restart();
    for (int done = 0; done < max_side && squares_ > 1e-4 * first_squares_; ++done) iterate();
    a_.p.copy_from(x_);
    if (!a_.gives_b(0.011)) throw std::runtime_error("CG on the GPU does not converge");
    restart();
  }

  void turn() override {
    iterate();
    if (squares_ < 1e-28 * first_squares_) restart();
  }

 private:
  void iterate() {
    const int n = a_.rows;
    check(cublasDscal(a_.blas.get(), n, &beta_, a_.p.get(), 1));
    a_.blas.axpy(n, 1, r_, a_.p);
    a_.turn();
    const double alpha = squares_ / a_.blas.dot(n, a_.p, a_.q);
    a_.blas.axpy(n, alpha, a_.p, x_);
    a_.blas.axpy(n, -alpha, a_.q, r_);
    const double before = std::exchange(squares_, a_.blas.dot(n, r_, r_));
    beta_ = squares_ / before;
  }

  void restart() {
    check(cudaMemset(x_.get(), 0, sizeof(double) * a_.rows));
    r_.copy_from(a_.b);
    squares_ = first_squares_;
    beta_ = 0;
  }

  Product a_;
  Array<double> x_;
  Array<double> r_;
  double first_squares_ = a_.blas.dot(a_.rows, a_.b, a_.b);
  double squares_ = 0;
  double beta_ = 0;
};

}  // namespace

GpuFacts first_gpu() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  std::array<char, 32> bus_id{};
  check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), 0));
  int speedup = 0;
  check(cudaDeviceGetAttribute(&speedup, cudaDevAttrSingleToDoublePrecisionPerfRatio, 0));
  int count = 0;
  check(cudaGetDeviceCount(&count));
  return {properties.name, bus_id.data(), Bytes(static_cast<double>(properties.totalGlobalMem)),
          static_cast<double>(speedup), count};
}

void wait_for_gpu() { check(cudaDeviceSynchronize()); }

std::unique_ptr<GpuWorkload> make_gpu_workload(const Problem& problem) {
  if (problem.kernel == "gpu-copy") return std::make_unique<Copy>(problem.n);
  if (problem.kernel == "gpu-stream") return std::make_unique<Stream>(problem.n);
  if (problem.kernel == "gpu-gemm") return std::make_unique<Gemm>(problem.n);
  const Poisson poisson(problem.n, problem.sparse.stencil, {});
  if (problem.kernel == "spmv") return std::make_unique<Product>(poisson);
  return std::make_unique<Iteration>(poisson);
}

}  // namespace joulecast
