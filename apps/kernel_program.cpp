#include "apps/kernel_program.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "apps/file_system.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/prediction_json.hpp"
#include "sim/io/table.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

void print(const Json& object) { fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace)); }

double gflops_of(const KernelOutcome& outcome, const Tally& total) {
  return (outcome.facts.useful_of(total) / outcome.time).value / 1e9;
}

/// The options that apply, and what the kernel has made of them.
void add_options(Json& object, const KernelOutcome& outcome, const Tally& total) {
  for (const OptionKey& key : option_keys) {
    if (key.applies_to(outcome.problem)) object[key.column] = json_of(key.cell(outcome.problem));
  }
  if (const auto& tuned = outcome.facts.tuned) {
    for (const Field& field : tuned_record(tuned, total.switches))
      object[std::string(field.column)] = json_of(field.cell);
    if (outcome.measured) object["clock_set"] = outcome.sets_clock;
  }
  if (const auto& iterations = outcome.iterations) {
    object["iterations"] = iterations->count;
    object["iterations_source"] = to_text(iterations->source);
    object["unknowns"] = unknowns_of(outcome.problem);
    object["setup_time_s"] = outcome.setup_time.value;
  }
  if (outcome.measured && outcome.setup_time > Seconds()) {
    object["setup_package_j"] = json_of(cell_of(outcome.setup_energies.package));
    object["setup_dram_j"] = json_of(cell_of(outcome.setup_energies.dram));
  }
}

void print_json(const KernelOptions& options, const KernelOutcome& outcome, const Tally& total,
                const std::string& failure) {
  const Problem& problem = outcome.problem;
  Json object = {{"kernel", problem.kernel},
                 {"precision", to_text(problem.precision)},
                 {"n", problem.n},
                 {"block", kernel_named(problem.kernel).has_block ? Json(problem.block) : Json()},
                 {"grid", to_text(problem.grid)},
                 {"ranks", problem.grid.ranks()},
                 {"simulated", outcome.prediction.has_value()},
                 {"status", failure.empty() ? "ok" : "failed: " + failure},
                 {"time_s", outcome.time.value},
                 {"gflops", gflops_of(outcome, total)},
                 {"flops", total.flops.value},
                 {"bytes", total.bytes.value}};
  if (const std::string_view caveat = kernel_named(problem.kernel).caveat; !caveat.empty())
    object["note"] = fmt::format("{} {}", problem.kernel, caveat);
  add_options(object, outcome, total);
  if (outcome.verdict) object["residual"] = outcome.verdict->residual;
  if (outcome.verdict && outcome.verdict->error) object["solution_error"] = *outcome.verdict->error;
  if (outcome.prediction) add_json(object, *outcome.prediction);
  if (const auto& run = outcome.measured) {
    object["package_j"] = json_of(cell_of(run->energies.package));
    object["dram_j"] = json_of(cell_of(run->energies.dram));
    object["meter"] = run->meter.empty() ? Json() : Json(run->meter);
  }
  if (options.per_rank) {
    for (const Tally& tally : outcome.tallies) {
      Json& rank = object["per_rank"].emplace_back(Json{{"flops", tally.flops.value}, {"bytes", tally.bytes.value}});
      if (outcome.prediction) add_json(rank, tally);  // only the simulation sees ScaLAPACK's messages
    }
  }
  print(object);
}

void print_tuning(const KernelOutcome& outcome, const Tuned& tuned, long switches) {
  const auto size = [](Bytes bytes) { return format_quantity(bytes.value, Dimension::size, 3); };
  const Tuning& tuning = outcome.problem.tuning;
  std::string chunks;
  if (tuned.row_chunk > Bytes()) chunks += fmt::format(", chunks of {} along rows", size(tuned.row_chunk));
  if (tuned.column_chunk > Bytes()) chunks += fmt::format(", chunks of {} along columns", size(tuned.column_chunk));
  fmt::print("broadcast  {}{}\n", to_text(tuning.broadcast), chunks);
  fmt::print("dvfs       {}, {} at a time{}\n", to_text(tuning.dvfs), counted(tuned.group, "panel"),
             tuned.extra_memory > Bytes() ? fmt::format(", in {} of a node", size(tuned.extra_memory)) : "");
  const bool only_counts = switches > 0 && outcome.measured && !outcome.sets_clock;
  fmt::print("switches   {}{}\n", switches,
             only_counts ? R"( (counted only; "joulecast throttle --dvfs" lets them set the clock))" : "");
}

void print_iterations(const KernelOutcome& outcome, const Iterations& iterations) {
  const Seconds solve = outcome.time - outcome.setup_time;
  if (outcome.setup_time > Seconds())
    fmt::print("setup_s    {:.6g}\nsolve_s    {:.6g}\n", outcome.setup_time.value, solve.value);
  fmt::print("iterations {} ({}), {} each\n", iterations.count, to_text(iterations.source),
             format_quantity(solve.value / iterations.count, Dimension::time, 4));
}

void print_text(const KernelOutcome& outcome, const Tally& total) {
  const Problem& problem = outcome.problem;
  fmt::print("kernel     {}, {} precision, n = {}, grid {}{}\n", problem.kernel, to_text(problem.precision), problem.n,
             to_text(problem.grid),
             kernel_named(problem.kernel).has_block ? fmt::format(", block {}", problem.block) : "");
  if (kernel_named(problem.kernel).is_sparse()) fmt::print("system     {}\n", system_in_words(problem));
  if (const std::string_view caveat = kernel_named(problem.kernel).caveat; !caveat.empty())
    fmt::print("note       {} {}\n", problem.kernel, caveat);
  fmt::print("time_s     {:.9g} ({})\n", outcome.time.value, outcome.prediction ? "simulated" : "measured");
  if (const auto& iterations = outcome.iterations) print_iterations(outcome, *iterations);
  fmt::print("gflops     {:.4g}\n", gflops_of(outcome, total));
  fmt::print("flops      {:.0f}\nbytes      {:.0f}\n", total.flops.value, total.bytes.value);
  if (const auto& tuned = outcome.facts.tuned) print_tuning(outcome, *tuned, total.switches);
  if (outcome.prediction) {
    const Bill& bill = outcome.prediction->bill;
    fmt::print("energy_j   {:.9g} (modelled)\npackage_j  {:.9g}\ndram_j     {:.9g}\nwall_j     {:.9g}\n",
               bill.energy().value, bill.package.value, bill.dram.value, bill.wall.value);
    if (bill.gpu > Joules()) fmt::print("gpu_j      {:.9g}\n", bill.gpu.value);
  }
  if (const auto& run = outcome.measured) {
    for (const auto& [name, energy] : {std::pair("package_j", run->energies.package), {"dram_j", run->energies.dram}}) {
      fmt::print("{:<10} {}\n", name,
                 energy ? fmt::format("{:.6g} (measured by {})", energy->value, run->meter) : "not measured");
    }
  }
  if (outcome.verdict) {
    fmt::print("residual   {:.3g} ({})\n", outcome.verdict->residual,
               outcome.verdict->failure.empty() ? "passed" : "FAILED");
    if (outcome.verdict->failure.empty() && misses_tolerance(problem, outcome.verdict->residual))
      fmt::print("note       rounding keeps the residual above the tolerance of {:g}\n", problem.sparse.tolerance);
    if (const auto error = outcome.verdict->error)
      fmt::print("error      {:.3g} of the manufactured solution\n", *error);
  }
}

}  // namespace

KernelInput open_input(const KernelOptions& options, const RowReader& read) {
  KernelInput input{options.problem, nullptr, {}};
  input.site.computes = options.fidelity == Fidelity::execute;
  input.site.wants_solution = !options.solution.empty();
  if (!input.problem.sparse.matrix.empty()) {
    input.site.rows = read();
    input.problem.n = input.site.rows->order;
  } else if (!options.matrix.empty()) {
    auto system = std::make_unique<FileSystem>(options.matrix, options.right_hand_side, input.problem.precision);
    input.problem.n = system->order();
    input.system = std::move(system);
  }
  if (!input.system) input.system = std::make_unique<GeneratedSystem>(input.problem.n);
  return input;
}

int report(const KernelOptions& options, const KernelOutcome& outcome) {
  Tally total;
  for (const Tally& tally : outcome.tallies) total += tally;
  if (outcome.prediction) total = outcome.prediction->tally;
  const std::string failure = outcome.verdict ? outcome.verdict->failure : "";
  if (options.json) {
    print_json(options, outcome, total, failure);
  } else {
    print_text(outcome, total);
  }
  std::fflush(stdout);
  if (!failure.empty()) {
    fmt::print(stderr, "joulecast: {}\n", failure);
    return exit_failed;
  }
  if (!options.solution.empty() && outcome.verdict) {
    replace_file(options.solution, matrix_market_column(outcome.verdict->solution));
  }
  return 0;
}

int report_refusal(const KernelOptions& options, const std::exception& reason) {
  if (options.json) print({{"status", reason.what()}});
  std::fflush(stdout);
  fmt::print(stderr, "joulecast: {}\n", reason.what());
  return exit_bad_input;
}

}  // namespace joulecast
