// The few calls of CUDA, cuBLAS and cuSPARSE that joulecast-gpu-probe makes, done on the host, so that its own logic
// can be tested without a GPU. NVIDIA's headers hold these to the real signatures.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <cstdlib>
#include <cstring>
#include <numeric>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
struct cusparseSpMatDescr {
  long rows;
  const int* starts;
  const int* columns;
  const double* values;
};

struct cusparseDnVecDescr {
  double* values;
};

const char* cudaGetErrorString(cudaError_t) { return "an error"; }
cudaError_t cudaMalloc(void** at, size_t bytes) {
  return (*at = std::malloc(bytes)) != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}
cudaError_t cudaMallocHost(void** at, size_t bytes) { return cudaMalloc(at, bytes); }
cudaError_t cudaFree(void* memory) { return std::free(memory), cudaSuccess; }
cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) {
  return std::memcpy(to, from, bytes), cudaSuccess;
}
cudaError_t cudaMemset(void* to, int value, size_t bytes) { return std::memset(to, value, bytes), cudaSuccess; }
cudaError_t cudaGetDeviceCount(int* count) { return *count = 3, cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaDeviceGetPCIBusId(char*, int, int) { return cudaSuccess; }
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int) { return *value = 2, cudaSuccess; }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  return properties->totalGlobalMem = 1U << 30U, cudaSuccess;
}

cublasStatus_t cublasCreate(cublasHandle_t*) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasDestroy(cublasHandle_t) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasDaxpy(cublasHandle_t, int n, const double* a, const double* x, int, double* y, int) {
  for (int i = 0; i < n; ++i) y[i] += *a * x[i];
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDscal(cublasHandle_t, int n, const double* a, double* x, int) {
  for (int i = 0; i < n; ++i) x[i] *= *a;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDdot(cublasHandle_t, int n, const double* x, int, const double* y, int, double* sum) {
  *sum = std::inner_product(x, x + n, y, 0.0);
  return CUBLAS_STATUS_SUCCESS;
}

/// The probe does not look at the product, so this only touches the ends of the three matrices.
cublasStatus_t cublasDgemm(cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k, const double*,
                           const double* a, int, const double* b, int, const double*, double* c, int) {
  c[m * n - 1] = a[m * k - 1] * b[k * n - 1];
  return CUBLAS_STATUS_SUCCESS;
}

const char* cusparseGetErrorString(cusparseStatus_t) { return "an error"; }
cusparseStatus_t cusparseCreate(cusparseHandle_t*) { return CUSPARSE_STATUS_SUCCESS; }
cusparseStatus_t cusparseDestroy(cusparseHandle_t) { return CUSPARSE_STATUS_SUCCESS; }
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
  return delete matrix, CUSPARSE_STATUS_SUCCESS;
}
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  return delete vector, CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* at, int64_t rows, int64_t, int64_t, void* starts,
                                   void* columns, void* values, cusparseIndexType_t, cusparseIndexType_t,
                                   cusparseIndexBase_t, cudaDataType) {
  *at =
      new cusparseSpMatDescr{rows, static_cast<int*>(starts), static_cast<int*>(columns), static_cast<double*>(values)};
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* at, int64_t, void* values, cudaDataType) {
  *at = new cusparseDnVecDescr{static_cast<double*>(values)};
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t, cusparseOperation_t, const void*, cusparseConstSpMatDescr_t,
                                         cusparseConstDnVecDescr_t, const void*, cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t, size_t* bytes) {
  *bytes = 8;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t, cusparseOperation_t, const void*, cusparseConstSpMatDescr_t a,
                              cusparseConstDnVecDescr_t x, const void*, cusparseDnVecDescr_t y, cudaDataType,
                              cusparseSpMVAlg_t, void*) {
  for (long row = 0; row < a->rows; ++row) {
    y->values[row] = 0;
    for (int k = a->starts[row]; k < a->starts[row + 1]; ++k) y->values[row] += a->values[k] * x->values[a->columns[k]];
  }
  return CUSPARSE_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
