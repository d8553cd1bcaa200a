// The skeletons are held to the real ScaLAPACK, rank by rank.
#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "kernels/kernel.hpp"
#include "kernels/messenger.hpp"
#include "kernels/seam.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {
namespace {

class CountingSeam : public Seam {
 public:
  CountingSeam() : Seam(false) {}

 private:
  void charge(const Work& /*work*/) override {}
};

Tally skeleton_tally(const Kernel& kernel, int rank) {
  CountingSeam seam;
  Messenger messenger(rank, seam.tally());
  const auto steps = kernel.steps(seam, messenger);
  for (int phase = 0; phase < std::ssize(kernel.facts().phases); ++phase) {
    for (long step = 0; step < kernel.facts().phases[phase].steps; ++step) steps->step(phase, step);
  }
  return seam.tally();
}

struct Fixture : Sandbox {
  [[nodiscard]] Json library(const Problem& problem) const {
    return smpirun(
               problem.grid.ranks(), "4+4",
               fmt::format("{} --n {} --block {} --grid {} --precision {} --fidelity full --format json --per-rank {}",
                           problem.kernel, problem.n, problem.block, to_text(problem.grid), to_text(problem.precision),
                           fmt::join(option_arguments(problem), " ")))
        .json()["per_rank"];
  }

  /// The skeleton of pdgesv leaves out the argument checks. Their messages are those that the library sends, beyond
  /// the skeleton's, for a system of order 2: they do not depend on the order.
  void compare(const Problem& problem) const {
    Problem tiny = problem;
    tiny.n = 2;
    const Json real = library(problem);
    const Json tiny_real = problem.kernel == "pdgesv" ? library(tiny) : Json();
    for (int rank = 0; rank < problem.grid.ranks(); ++rank) {
      BOOST_TEST_CONTEXT(problem.kernel << " n " << problem.n << " block " << problem.block << " grid "
                                        << to_text(problem.grid) << " rank " << rank) {
        Tally skeleton = skeleton_tally(*make_kernel(problem, problem.grid.ranks()), rank);
        if (!tiny_real.is_null()) {
          const Tally tiny_skeleton = skeleton_tally(*make_kernel(tiny, tiny.grid.ranks()), rank);
          const long checks = tiny_real[rank]["messages"].get<long>() - tiny_skeleton.messages;
          BOOST_TEST(checks <= (rank == 0 ? 8 * problem.grid.ranks() : 8 + problem.grid.columns));
          skeleton.messages += checks;
          skeleton.message_bytes += Bytes(tiny_real[rank]["message_bytes"].get<double>()) - tiny_skeleton.message_bytes;
        }
        // The one known difference: the last product, where the last block is narrow. It moves a few blocks at most.
        const int last = problem.n % problem.block;
        const bool exact = problem.kernel != "pdgesv" || last == 0 || 2 * last >= problem.block;
        const double last_product = exact ? 0 : 2.0 * last * last * problem.block;
        BOOST_TEST(std::abs(skeleton.messages - real[rank]["messages"].get<long>()) <= (exact ? 0 : 6));
        BOOST_TEST(std::abs(skeleton.message_bytes.value - real[rank]["message_bytes"].get<double>()) <=
                   (exact ? 0 : 16 * last * problem.block));
        BOOST_TEST(std::abs(skeleton.flops.value - real[rank]["flops"].get<double>()) <= last_product + 2 * problem.n);
        // The library also makes some small copies, which stay in cache and cost nothing.
        BOOST_TEST(skeleton.bytes.value == real[rank]["bytes"].get<double>(), boost::test_tools::tolerance(0.02));
      }
    }
  }

  void compare_on_random_problems(const std::string& kernel) const {
    std::mt19937 engine(7);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
    for (int trial = 0; trial < 25; ++trial) {
      const int block = std::array{8, 24, 32, 50, 64, 100, 128}[engine() % 7];
      const Grid grid{1 + static_cast<int>(engine() % 5), 1 + static_cast<int>(engine() % 6)};
      const auto precision = trial % 4 == 0 ? Precision::single_precision : Precision::double_precision;
      compare({kernel, precision, 700 + static_cast<int>(engine() % 900), block, grid});
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(skeleton_test, Fixture)

BOOST_AUTO_TEST_CASE(pdgesv_sends_and_works_as_the_library_does) { compare_on_random_problems("pdgesv"); }

BOOST_AUTO_TEST_CASE(pdgemm_sends_and_works_as_the_library_does) { compare_on_random_problems("pdgemm"); }

BOOST_AUTO_TEST_CASE(ime_sends_one_row_one_column_and_h_at_each_level) {
  // Row l goes down all q columns; b[l] along one row; column l and h along the rows that are still at work. The start
  // broadcasts the diagonal along each row, and x is gathered from q - 1 ranks.
  const long q = 4;
  const long m = 25;
  const long n = q * m;
  const long rows_at_work = m * q * (q - 1) / 2 + (m - 1) * q;
  const auto kernel = make_kernel({"ime", Precision::double_precision, n, default_block, {q, q}}, q * q);
  Tally total;
  for (int rank = 0; rank < q * q; ++rank) total += skeleton_tally(*kernel, rank);
  BOOST_TEST(total.messages == (q - 1) * (n * (q + 1) + 2 * rows_at_work + q + 1));
  BOOST_TEST(total.message_bytes.value == 8 * (q - 1) * (n * (n + 1) + n * (n - 1) + n + m));
  BOOST_TEST(total.flops.value == 3 * n * n * (n + 1) / 2);
}

BOOST_AUTO_TEST_CASE(ime_columns_sends_what_its_paper_counts) {
  for (const auto& [ranks, n] : {std::pair(2L, 10L), {7L, 91L}, {16L, 320L}}) {
    const long paper_messages = n * n + 2 * (ranks - 1) * n + 2 * (ranks - 1);
    const long paper_words = (ranks + 2) * n * n + 2 * (ranks - 1) * n;
    // The paper sends each entry of a pivot row by itself, the master's own too, and scatters a table of 2 n^2 words.
    // Here a rank sends its part of a row at once, and starts with its columns; it sends its part of the diagonal.
    const long others_part = n - n / ranks;
    const Json sent = library({"ime-columns", {}, static_cast<int>(n), default_block, {1, static_cast<int>(ranks)}});
    const auto total = [&](const char* key) {
      double sum = 0;
      for (const Json& rank : sent) sum += number(rank, key);
      return sum;
    };
    BOOST_TEST(total("messages") == paper_messages - n * n + n * (ranks - 1));
    BOOST_TEST(total("message_bytes") / 8 == paper_words - n * n + n * others_part - 2 * n * n + others_part);
    BOOST_TEST(total("flops") == 3 * n * n * (n + 1) / 2);
  }
}

BOOST_AUTO_TEST_CASE(ime_blocked_takes_n_cubed_flops_evenly_and_passes_over_its_table_once_a_block) {
  const double n = 6400;
  const auto kernel = make_kernel({"ime-blocked", {}, 6400, 64, {3, 4}}, 12);
  for (int rank = 0; rank < 12; ++rank) {
    const Tally tally = skeleton_tally(*kernel, rank);
    BOOST_TEST(tally.flops.value == n * n * n / 12, boost::test_tools::tolerance(0.07));
    BOOST_TEST(tally.bytes.value < 1.2 * 8 * n * n * n / 64 / 12);
  }
}

BOOST_AUTO_TEST_CASE(the_daemons_steps_send_and_work_as_its_solver_does) {
  // Of 42 panels, the first threshold holds 6 or 7, and the other all.
  for (const auto& [threshold, chunk] : {std::pair(3.5e-5, 3000), {0.05, 50'000}}) {
    const Problem problem{"pdgemm-daemon",
                          {},
                          1003,
                          24,
                          {3, 4},
                          {.chunk = Bytes(chunk), .dvfs = Dvfs::grouped, .memory_threshold = threshold}};
    const auto kernel = make_kernel(problem, 12, {Bytes(192 * 0x1p30), 8});
    BOOST_TEST(kernel->facts().phases.front().steps > 0);
    for (int rank = 0; const Json& real : library(problem)) {
      const Tally steps = skeleton_tally(*kernel, rank++);
      BOOST_TEST((real["messages"] == steps.messages && real["message_bytes"] == steps.message_bytes.value));
      BOOST_TEST((real["flops"] == steps.flops.value && real["switches"] == steps.switches));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
