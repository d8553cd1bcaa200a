#include "kernels/program_probes.hpp"

#include "kernels/blas.hpp"
#include "kernels/sparse/loops.hpp"

namespace joulecast {

GemmProbe::GemmProbe(int n) : n_(n), factor_(std::size_t{panel} * n), matrix_(std::size_t{1} * n * n, 1) {
  for (std::size_t i = 0; i < factor_.size(); ++i) factor_[i] = 1 / static_cast<double>(3 + i % 1021);
  Blas<double>::load();
}

void GemmProbe::operator()() {
  Blas<double>::gemm(n_, n_, panel, -1, {factor_.data(), n_}, {factor_.data(), panel}, 1, {matrix_.data(), n_});
}

PlainProbe::PlainProbe(int n) : x_(n, 1), y_(n) {
  constexpr int line = 14;
  constexpr int plane = line * line;
  for (int row = 0; row < n; ++row) {
    for (const int step : {-plane, -line, -1, 0, 1, line, plane})
      matrix_.add(((row + step) % n + n) % n, step == 0 ? 6 : -1);
    matrix_.end_row();
  }
}

void PlainProbe::operator()() { Loops<double>::multiply_inner(matrix_, {Form::product, x_, y_}); }

}  // namespace joulecast
