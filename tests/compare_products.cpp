// compare-products N BLOCK GRID [KEY=VALUE...], under mpirun: multiplies with pdgemm and with pdgemm-daemon, and prints
// the largest difference of an entry, in units of eps n times the largest entry, for double and for single precision.
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "apps/native_main.hpp"
#include "kernels/messenger.hpp"
#include "kernels/product_solver.hpp"
#include "kernels/scalapack_library.hpp"
#include "kernels/seam.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

class UntimedMachine : public Machine {
 public:
  UntimedMachine() : Machine(true) {}
  void start_solve() override {}
  Seconds time_setup(const std::function<void()>& /*set_up*/) override {
    throw std::logic_error("a product has no set-up");
  }
  Seconds finish_solve() override { return {}; }
  void* scalapack_routine(const char* name) override { return scalapack_symbol(name); }
  void* folded_memory(std::size_t /*size*/) override { throw std::logic_error("a real machine folds no memory"); }

 private:
  void charge(const Work& /*work*/) override {}
};

template <class Real>
std::vector<Real> product_by(const char* name, Problem problem) {
  problem.kernel = name;
  problem.precision = precision_of<Real>;
  // Small enough for a threshold to bind, and slow enough for a panel to be cut into chunks.
  const Site site{Bytes(1e7), 1, [](Ring /*ring*/) { return Hop{Seconds(1e-6), BytesPerSecond(1e8)}; }};
  const auto kernel = make_kernel(problem, problem.grid.ranks(), site);
  GeneratedSystem system(problem.n);
  Messenger messenger;
  const auto solver = kernel->solver(this_machine(), messenger, system);
  solver->solve();
  return dynamic_cast<ProductSolver<Real>&>(*solver).product;
}

template <class Real>
double difference(const Problem& problem) {
  const std::vector<Real> theirs = product_by<Real>("pdgemm", problem);
  const std::vector<Real> ours = product_by<Real>("pdgemm-daemon", problem);
  std::array<double, 2> largest{};
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    const double apart = std::abs(ours.at(i) - theirs[i]);
    largest = {std::max(largest[0], std::isnan(apart) ? 1e300 : apart),
               std::max<double>(largest[1], std::abs(theirs[i]))};
  }
  MPI_Allreduce(MPI_IN_PLACE, largest.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return largest[0] / (largest[1] * problem.n * std::numeric_limits<Real>::epsilon());
}

int run(int argc, const char* const* argv, int rank, int /*ranks*/) {
  Problem problem{"", {}, std::stoi(argv[1]), std::stoi(argv[2]), parse_grid(argv[3])};
  for (const std::string_view setting : std::span(argv + 4, argv + argc)) {
    const std::size_t sign = setting.find('=');
    std::ranges::find(option_keys, setting.substr(0, sign), &OptionKey::name)->parse(setting.substr(sign + 1), problem);
  }
  const double in_double = difference<double>(problem);
  const double in_single = difference<float>(problem);
  if (rank == 0) fmt::print("[{}, {}]\n", in_double, in_single);
  return 0;
}

}  // namespace

Machine& this_machine() {
  static UntimedMachine machine;
  return machine;
}

}  // namespace joulecast

int main(int argc, char** argv) { return joulecast::native_main(argc, argv, joulecast::run); }
