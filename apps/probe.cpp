// joulecast-probe: the measurements of a calibration that are not kernels.
#include <fmt/core.h>

#include <array>
#include <chrono>
#include <thread>

#include "apps/command_line.hpp"
#include "apps/native_main.hpp"
#include "calib/meters/survey.hpp"
#include "calib/monitor/communicator.hpp"
#include "calib/monitor/recorder.hpp"
#include "kernels/ime_update.hpp"
#include "kernels/program_probes.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/survey_json.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

class Probe {
 public:
  Probe(Recorder& recorder, int rank, Seconds duration) : recorder_(recorder), rank_(rank), duration_(duration) {}

  MeasuredRun idle() {
    // A socket needs a moment to fall back to idle after the launch.
    std::this_thread::sleep_for(std::chrono::duration<double>(duration_.value / 4));
    return timed(Activity::idle, {}, 1,
                 [&] { std::this_thread::sleep_for(std::chrono::duration<double>(duration_.value)); });
  }

  MeasuredRun polling() {
    return timed(Activity::polling, {}, 1, [&] {
      int found = 0;
      for (const double end = MPI_Wtime() + duration_.value; MPI_Wtime() < end;) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
      }
    });
  }

  template <class Real>
  MeasuredRun stream(const Problem& problem) {
    // Rows are scaled by 1 and shifted by a small amount, so that the table stays finite and its bits vary.
    const std::size_t n = problem.n;
    std::vector<Real> table(n * n);
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = 1 / static_cast<Real>(3 + i % 1021);
    const std::vector<Real> pivots(n, Real{1} / 1023);
    const std::vector<Real> ones(n, 1);
    return repeated(Activity::stream, problem, 1,
                    [&] { inhibit(table.data(), n, n, pivots.data(), pivots.data(), ones.data()); });
  }

  template <class Loop>
  MeasuredRun loop(Activity activity, const Problem& problem) {
    Loop turn(problem.n);
    return repeated(activity, problem, 1, std::ref(turn));
  }

  MeasuredRun ping_pong(const Problem& problem) {
    std::vector<char> buffer(problem.n + 1, 1);
    return repeated(Activity::ping_pong, problem, 2, [&] {
      if (rank_ == 0) MPI_Send(buffer.data(), problem.n, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
      MPI_Recv(buffer.data(), problem.n, MPI_BYTE, 1 - rank_, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank_ == 1) MPI_Send(buffer.data(), problem.n, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    });
  }

 private:
  /// The run's time is that of the action, over `parts`.
  template <class Action>
  MeasuredRun timed(Activity activity, const Problem& problem, double parts, const Action& action) {
    const std::string region = std::to_string(++regions_);
    together();
    recorder_.monitor().begin(region);
    const Seconds start(MPI_Wtime());
    action();
    const Seconds elapsed = together() - start;
    recorder_.monitor().end(region);
    return recorder_.run_of(region, activity, problem, elapsed / parts);
  }

  /// Warms up while it finds how many turns fill the duration.
  template <class Turn>
  MeasuredRun repeated(Activity activity, const Problem& problem, int parts_of_turn, const Turn& turn) {
    long turns = 1;
    const auto all_turns = [&] {
      for (long i = 0; i < turns; ++i) turn();
    };
    for (;; turns *= 2) {
      const Seconds start = together();
      all_turns();
      Seconds elapsed = together() - start;
      MPI_Bcast(&elapsed.value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
      if (elapsed < duration_ / 16) continue;
      turns = 1 + std::lround(static_cast<double>(turns) * (duration_ / elapsed));
      return timed(activity, problem, static_cast<double>(turns * parts_of_turn), all_turns);
    }
  }

  Recorder& recorder_;
  int rank_;
  Seconds duration_;
  int regions_ = 0;
};

struct Options {
  std::string what;
  std::vector<int> sizes;
  Precision precision = Precision::double_precision;
  Seconds duration{1};
  Placement placement;
  std::string runs = "-";
};

std::optional<std::string> parse(int argc, const char* const* argv, Options& options) {
  CLI::App app("Measures one thing for \"joulecast calibrate\", under mpirun or srun.", "joulecast-probe");
  app.add_option(
         "what", options.what,
         "node (one rank on each), idle (likewise), polling, stream, blas-gemm, plain-loop or ping-pong (two ranks)")
      ->required()
      ->check(CLI::IsMember({"node", "idle", "polling", "stream", "blas-gemm", "plain-loop", "ping-pong"}));
  app.add_option("--n", options.sizes, "Orders of each rank's table, or bytes in a message")
      ->delimiter(',')
      ->check(CLI::Range(0, 1 << 30));
  add_parsed(app, "--precision", options.precision, parse_precision, "NAME", "double (default) or single");
  add_parsed(app, "--time", options.duration, parse_duration, "TIME", "Of each measurement (default: 1s)");
  add_parsed(app, "--placement", options.placement, parse_placement, "A+B", "Ranks on each socket");
  app.add_option("--runs", options.runs, "Add the rows to this runs file (default: print them)")->type_name("FILE");
  return parse_command_line(app, argc, argv);
}

int measure(const Options& options, int rank, int ranks) {
  if (options.what == "node") {
    together();
    const std::string lines = Communicator::copy_of(MPI_COMM_WORLD).join(to_json(survey_node()) + "\n");
    if (rank == 0) fmt::print("{}", lines);
    return 0;
  }
  const bool has_sizes = options.what != "idle" && options.what != "polling";
  if (has_sizes == options.sizes.empty()) throw InputError("idle and polling take no --n, and the others need it");
  if (options.what == "ping-pong" && ranks != 2) throw InputError("a ping-pong needs 2 ranks");
  if (has_sizes && options.what != "ping-pong" && std::ranges::min(options.sizes) == 0)
    throw InputError(options.what + " needs --n of 1 or more");
  Recorder recorder(options.runs, options.placement);
  Probe probe(recorder, rank, options.duration);
  std::vector<MeasuredRun> runs;
  if (options.what == "idle") runs.push_back(probe.idle());
  if (options.what == "polling") runs.push_back(probe.polling());
  for (const int n : options.sizes) {
    const Problem problem{"", options.precision, n, default_block, {}};
    if (options.what == "ping-pong") {
      runs.push_back(probe.ping_pong(problem));
    } else if (options.what == "blas-gemm") {
      runs.push_back(probe.loop<GemmProbe>(Activity::gemm, problem));
    } else if (options.what == "plain-loop") {
      runs.push_back(probe.loop<PlainProbe>(Activity::plain_loop, problem));
    } else {
      runs.push_back(options.precision == Precision::double_precision ? probe.stream<double>(problem)
                                                                      : probe.stream<float>(problem));
    }
  }
  return recorder.save(runs) ? 0 : exit_failed;
}

int run(int argc, const char* const* argv, int rank, int ranks) {
  try {
    Options options;
    const auto help = parse(argc, argv, options);
    if (!help) return measure(options, rank, ranks);
    if (rank == 0) fmt::print("{}", *help);
    return 0;
  } catch (const InputError& error) {
    if (rank == 0) fmt::print(stderr, "joulecast: {}\n", error.what());
    return rank == 0 ? exit_bad_input : 0;
  }
}

}  // namespace
}  // namespace joulecast

int main(int argc, char** argv) { return joulecast::native_main(argc, argv, joulecast::run); }
