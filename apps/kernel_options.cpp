#include "apps/kernel_options.hpp"

#include <fmt/format.h>

#include <array>

#include "apps/command_line.hpp"
#include "kernels/kernel_list.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

void add_options(CLI::App& app, Problem& problem) {
  for (const OptionKey& key : option_keys) {
    if (key.flag() == "--matrix") continue;  // dense kernels have it too
    const auto store = [&](const std::string& text) { located(key.flag(), [&] { key.parse(text, problem); }); };
    const bool is_daemons = std::string_view(key.users).starts_with("pdgemm-daemon");
    app.add_option_function<std::string>(key.flag(), store, key.help)
        ->type_name(key.type)
        ->group(is_daemons ? "Options of pdgemm-daemon" : "Options of spmv, cg and pcg");
  }
}

void check_input(const KernelOptions& options) {
  const Problem& problem = options.problem;
  if (problem.n == 0 && options.matrix.empty()) throw InputError("give the order with --n, or a file with --matrix");
  if (options.fidelity != Fidelity::execute && !(options.matrix == problem.sparse.matrix && options.solution.empty())) {
    throw InputError(
        "--solution, and --matrix for a dense kernel, need --fidelity execute; the others do no arithmetic");
  }
  if (kernel_named(problem.kernel).task == Task::multiply &&
      !(options.solution.empty() && options.right_hand_side.empty())) {
    throw InputError(problem.kernel + " multiplies A by itself, and takes neither --rhs nor --solution");
  }
  for (const std::string& kept : {options.matrix, options.right_hand_side, options.runs}) {
    for (const auto& [name, output] : {std::pair("--solution", options.solution), {"--regions", options.regions}}) {
      if (std::error_code missing;
          std::filesystem::equivalent(kept, output, missing) || (!kept.empty() && kept == output)) {
        throw InputError(name, "would overwrite another of this run's files; choose another name");
      }
    }
  }
}

}  // namespace

KernelOptions parse_kernel_options(int argc, const char* const* argv, int ranks, bool simulated) {
  KernelOptions options;
  Problem& problem = options.problem;

  const auto is_json = [](std::string_view text) {
    return parse_choice("format", text, std::array<std::string, 2>{"text", "json"}) == 1;
  };

  CLI::App app(simulated ? "Runs one kernel under smpirun, on a platform written by \"joulecast export\"."
                         : "Runs one kernel under mpirun, and checks its answer.",
               simulated ? "joulecast-kernel-smpi" : "joulecast-kernel");
  add_parsed(app, "kernel", problem.kernel, parse_kernel, "NAME", fmt::format("{}", fmt::join(kernel_words(), ", ")))
      ->required();
  auto* n = add_parsed(app, "--n", problem.n, count_up_to(max_order), "N",
                       "Order of the generated system, or points on a side of a stencil");
  auto* matrix =
      app.add_option("--matrix", options.matrix, "Read A from a Matrix Market file")->type_name("FILE")->excludes(n);
  app.add_option("--rhs", options.right_hand_side, "Read b likewise (default: all ones)")
      ->type_name("FILE")
      ->needs(matrix);
  app.add_option("--solution", options.solution, "Write x to a Matrix Market file")->type_name("FILE");
  add_parsed(app, "--precision", problem.precision, parse_precision, "NAME", "double (default) or single");
  add_parsed(app, "--block", problem.block, count_up_to(max_block), "N", "ScaLAPACK's block size (default: 64)");
  const auto* grid = add_parsed(app, "--grid", problem.grid, parse_grid, "RxC",
                                "Process grid, or RxCxL for a stencil (default: the squarest)");
  add_options(app, problem);
  add_parsed(app, "--format", options.json, is_json, "NAME", "text (default) or json");
  app.add_flag("--per-rank", options.per_rank, "Add each rank's counts to the JSON");
  if (simulated) {
    add_parsed(app, "--fidelity", options.fidelity, parse_fidelity, "NAME", "execute (default), full or sampled");
    add_parsed(app, "--power-cap", options.throttle.power_cap, parse_power_cap, "WATTS", "Per socket, as in 100W");
    add_parsed(app, "--frequency", options.throttle.frequency, parse_frequency, "CLOCK", "As in 2.1GHz");
    // For "joulecast simulate" alone, so the empty group hides it: a cap, a slash and a clock.
    const auto add_further = [&](const std::vector<std::string>& texts) {
      for (const std::string_view text : texts) {
        const std::size_t slash = text.find('/');
        options.further.push_back({parse_power_cap(text.substr(0, slash)), parse_frequency(text.substr(slash + 1))});
      }
    };
    app.add_option_function<std::vector<std::string>>("--further", add_further)->group("");
  } else {
    app.add_option("--runs", options.runs, "Pin the ranks, and add the measurement to this runs file")
        ->type_name("FILE.csv");
    app.add_option("--regions", options.regions, "Write the energy of each region, node and socket")
        ->type_name("FILE.csv");
    add_parsed(app, "--placement", options.placement, parse_placement, "A+B",
               "Pin so many ranks to each socket of a node");
  }
  options.help = parse_command_line(app, argc, argv);
  if (options.help) return options;

  if (kernel_named(problem.kernel).is_sparse()) problem.sparse.matrix = options.matrix;
  if (grid->count() == 0) problem.grid = usual_grid(problem, ranks);
  if (!simulated && problem.sparse.device == Device::gpu)
    throw InputError("--device", R"(kernels drive GPUs only in simulation; "joulecast calibrate" measures a real one)");
  for (const OptionKey& key : option_keys) {
    if (key.flag() != "--matrix" && app.count(key.flag()) > 0 && !key.applies_to(problem))
      throw InputError(key.flag(), key.complaint());
  }
  check_input(options);
  return options;
}

}  // namespace joulecast
