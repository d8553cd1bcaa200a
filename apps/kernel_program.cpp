#include "apps/kernel_program.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "apps/file_system.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/prediction_json.hpp"
#include "sim/io/table.hpp"
#include "sim/io/tuning_keys.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

void print(const Json& object) { fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace)); }

Record tuning_of(const KernelOutcome& outcome, const Tally& total) {
  return joined(tuning_record(outcome.problem), tuned_record(outcome.tuned, total.switches));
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
                 {"gflops", (outcome.useful_flops / outcome.time).value / 1e9},
                 {"flops", total.flops.value},
                 {"bytes", total.bytes.value}};
  if (const std::string_view caveat = kernel_named(problem.kernel).caveat; !caveat.empty())
    object["note"] = fmt::format("{} {}", problem.kernel, caveat);
  if (outcome.tuned) {
    for (const Field& field : tuning_of(outcome, total)) object[std::string(field.column)] = json_of(field.cell);
    if (outcome.measured) object["clock_set"] = outcome.sets_clock;
  }
  if (outcome.verdict) object["residual"] = outcome.verdict->residual;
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
  fmt::print("dvfs       {}, {} at a time, in {} of a node\n", to_text(tuning.dvfs), counted(tuned.group, "panel"),
             size(tuned.extra_memory));
  const bool only_counts = switches > 0 && outcome.measured && !outcome.sets_clock;
  fmt::print("switches   {}{}\n", switches,
             only_counts ? R"( (counted only; "joulecast throttle --dvfs" lets them set the clock))" : "");
}

void print_text(const KernelOutcome& outcome, const Tally& total) {
  const Problem& problem = outcome.problem;
  fmt::print("kernel     {}, {} precision, n = {}, grid {}{}\n", problem.kernel, to_text(problem.precision), problem.n,
             to_text(problem.grid),
             kernel_named(problem.kernel).has_block ? fmt::format(", block {}", problem.block) : "");
  if (const std::string_view caveat = kernel_named(problem.kernel).caveat; !caveat.empty())
    fmt::print("note       {} {}\n", problem.kernel, caveat);
  fmt::print("time_s     {:.9g} ({})\n", outcome.time.value, outcome.prediction ? "simulated" : "measured");
  fmt::print("gflops     {:.4g}\n", (outcome.useful_flops / outcome.time).value / 1e9);
  fmt::print("flops      {:.0f}\nbytes      {:.0f}\n", total.flops.value, total.bytes.value);
  if (const auto& tuned = outcome.tuned) print_tuning(outcome, *tuned, total.switches);
  if (outcome.prediction) {
    const Bill& bill = outcome.prediction->bill;
    fmt::print("energy_j   {:.9g} (modelled)\npackage_j  {:.9g}\ndram_j     {:.9g}\nwall_j     {:.9g}\n",
               bill.energy().value, bill.package.value, bill.dram.value, bill.wall.value);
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
  }
}

}  // namespace

KernelInput open_input(const KernelOptions& options) {
  Problem problem = options.problem;
  if (options.matrix.empty()) return {problem, std::make_unique<GeneratedSystem>(problem.n)};
  auto system = std::make_unique<FileSystem>(options.matrix, options.right_hand_side, problem.precision);
  problem.n = system->order();
  return {problem, std::move(system)};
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
