// spmv: the same product y = A x, again and again.
#include <fmt/format.h>

#include "kernels/sparse/sparse_kernel.hpp"
#include "kernels/system.hpp"

namespace joulecast {
namespace {

template <class Real>
class Products : public SparseRank<Real> {
 public:
  Products(const SparsePlan& shared, Seam& seam, Messenger& messenger)
      : SparseRank<Real>(shared, seam, messenger), y_(this->matrix.vector()) {
    if (!seam.computes()) return;
    auto [x, y] = shared.system->product(messenger.rank());
    x_.assign(x.begin(), x.end());
    expected_ = std::move(y);
  }

  void step(int /*phase*/, long /*index*/) override { this->matrix.apply({Form::product, x_, y_}); }

  void solve() override {
    for (int product = 0; product < this->plan.iterations.count; ++product) this->matrix.apply({Form::product, x_, y_});
  }

  [[nodiscard]] std::optional<int> iterations() const override { return this->plan.iterations.count; }

  Verdict check() override {
    const double miss = this->distance(y_, expected_);
    const double rounding = this->rounding_of_product(x_);
    Verdict verdict{miss == 0 ? 0 : miss / rounding, "", this->solution(y_)};
    if (verdict.residual < residual_limit) return verdict;
    verdict.failure = fmt::format("the product is off by {:.3g} times its rounding", verdict.residual);
    return verdict;
  }

 private:
  std::vector<Real> x_;
  std::vector<Real> y_;
  std::vector<double> expected_;
};

}  // namespace

std::unique_ptr<Kernel> make_spmv(const Problem& problem, const Site& site) {
  SparsePlan plan = complete({problem, 2}, site);
  plan.iterations = {problem.sparse.iterations.value_or(default_products)};
  return std::make_unique<SparseKernel<Products>>(std::move(plan));
}

}  // namespace joulecast
