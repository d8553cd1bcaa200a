// C = A A by ScaLAPACK's PxGEMM, and its skeleton. The library takes the inner dimension 32 indices at a time: their
// columns go round each grid row, their rows round each grid column, and every rank adds the product to its share.
#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/pblas_skeleton.hpp"
#include "kernels/product_solver.hpp"
#include "kernels/scalapack_kernel.hpp"

namespace joulecast {
namespace {

/// The inner indices that one grid column holds of the left factor and one grid row of the right. The library works
/// through these groups by column, then by row.
struct Group {
  int column;
  int row;
  int end;  // the indices in this group and in those before it
};

std::vector<Group> groups_of(const Problem& problem) {
  const int period = std::lcm(problem.grid.rows, problem.grid.columns);
  std::vector<Group> groups;
  for (int block = 0; block < period && long{block} * problem.block < problem.n; ++block) {
    const int size = BlockCyclic{problem.block, period, block}.count_below(problem.n);
    groups.push_back({block % problem.grid.columns, block % problem.grid.rows, size});
  }
  std::ranges::sort(groups, {}, [](const Group& group) { return std::pair(group.column, group.row); });
  for (std::size_t i = 1; i < groups.size(); ++i) groups[i].end += groups[i - 1].end;
  return groups;
}

/// With one group there is nothing to send, and the library does a single product.
int step_width(const Problem& problem) {
  return problem.grid.ranks() == 1 || problem.n <= problem.block ? problem.n : pblas_width;
}

class PdgemmSkeleton : public Steps {
 public:
  PdgemmSkeleton(const Problem& problem, const std::vector<Group>& groups, Seam& seam, Messenger& messenger)
      : pblas_(problem, seam, messenger), groups_(groups), width_(step_width(problem)) {}

  void step(int /*phase*/, long index) override {
    const int n = pblas_.n;
    const int first = static_cast<int>(index) * width_;
    const int end = std::min(n, first + width_);
    const int rows = pblas_.rows.count_below(n);
    const int columns = pblas_.columns.count_below(n);
    auto group = std::ranges::upper_bound(groups_, first, {}, &Group::end);
    for (int next = first; next < end && groups_.size() > 1; ++group) {
      const int piece = std::min(end, group->end) - next;
      const int offset = next - (group == groups_.begin() ? 0 : (group - 1)->end);
      const bool several_blocks = offset / pblas_.rows.block != (offset + piece - 1) / pblas_.rows.block;
      circulate(pblas_.grid_row, group->column, long{rows} * piece, several_blocks);
      circulate(pblas_.grid_column, group->row, long{columns} * piece, several_blocks);
      next += piece;
    }
    pblas_.gemm(rows, columns, end - first);
  }

 private:
  void circulate(const Line& line, int root, long words, bool several_blocks) {
    // The root copies the piece to a buffer, after packing it if its blocks do not lie side by side.
    const bool packs = several_blocks && std::lcm(pblas_.rows.parts, pblas_.columns.parts) != line.size;
    if (line.me == root) pblas_.work(pblas_.blas.copy((packs ? 2.0 : 1.0) * static_cast<double>(words)));
    const Topology topology = pblas_.n > pblas_width ? Topology::increasing_ring : Topology::tree;
    pblas_.broadcast(line, root, pblas_.words(words), topology);
  }

  PblasSkeleton pblas_;
  const std::vector<Group>& groups_;
  int width_;
};

template <class Real>
class PdgemmSolver : public ProductSolver<Real> {
 public:
  PdgemmSolver(const Problem& problem, Machine& machine, int rank, System& system)
      : ProductSolver<Real>({problem, rank}, machine.computes() ? &system : nullptr), grid_(problem, machine, rank) {}

  void solve() override {
    const auto matrix = grid_.descriptor(grid_.n);
    const int* n = &grid_.n;
    const int first = 1;
    const Real one = 1;
    const Real zero = 0;
    grid_.call(std::is_same_v<Real, double> ? "pdgemm_" : "psgemm_", "N", "N", n, n, n, &one, grid_.storage(this->left),
               &first, &first, matrix.data(), grid_.storage(this->right), &first, &first, matrix.data(), &zero,
               grid_.storage(this->product), &first, &first, matrix.data());
  }

 private:
  BlacsGrid grid_;
};

class Pdgemm : public ScalapackKernel {
 public:
  explicit Pdgemm(const Problem& problem)
      : ScalapackKernel(problem, {.main_class = WorkClass::dense,
                                  .useful_flops = product_flops(problem.n),
                                  .memory_per_rank = block_cyclic_memory(problem, 3),
                                  .phases = {{(problem.n - 1) / step_width(problem) + 1, rings_settle}}}),
        groups_(groups_of(problem)) {}

  [[nodiscard]] std::unique_ptr<Steps> steps(Seam& seam, Messenger& messenger) const override {
    return std::make_unique<PdgemmSkeleton>(problem(), groups_, seam, messenger);
  }

  [[nodiscard]] std::unique_ptr<Solver> solver(Machine& machine, Messenger& messenger, System& system) const override {
    return make_for<Solver, PdgemmSolver>(problem().precision, problem(), machine, messenger.rank(), system);
  }

 private:
  std::vector<Group> groups_;
};

}  // namespace

std::unique_ptr<Kernel> make_pdgemm(const Problem& problem, const Site& /*site*/) {
  return std::make_unique<Pdgemm>(problem);
}

}  // namespace joulecast
