#include "sim/io/option_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

const std::array<std::string, 2> broadcast_names = {"binomial", "pipeline"};
const std::array<std::string, 3> dvfs_names = {"none", "basic", "grouped"};

const std::array<std::string, 2> variant_names = {"classical", "fused"};
const std::array<std::string, 2> device_names = {"cpu", "gpu"};
const std::array<std::string, 3> source_names = {"given", "counted", "estimated"};

template <auto Word>
Cell as_text(const Problem& problem) {
  return Word(problem);
}

bool is_tuned(const KernelName& kernel, const Problem& /*problem*/) { return kernel.has_tuning; }
bool is_sparse(const KernelName& kernel, const Problem& /*problem*/) { return kernel.is_sparse(); }
bool iterates(const KernelName& kernel, const Problem& /*problem*/) { return kernel.task == Task::sparse_solve; }

std::string broadcast_word(const Problem& problem) { return to_text(problem.tuning.broadcast); }
std::string dvfs_word(const Problem& problem) { return to_text(problem.tuning.dvfs); }
std::string matrix_word(const Problem& problem) { return problem.sparse.matrix; }
std::string variant_word(const Problem& problem) {
  return variant_names.at(std::to_underlying(problem.sparse.variant));
}
std::string device_word(const Problem& problem) { return device_names.at(std::to_underlying(problem.sparse.device)); }

std::string chunk_word(const Problem& problem) {
  const std::optional<Bytes> chunk = problem.tuning.chunk;
  std::string word = chunk ? format_quantity(chunk->value, Dimension::size, 12) : "auto";
  std::erase(word, ' ');
  return word;
}

void parse_chunk(std::string_view text, Problem& into) {
  into.tuning.chunk.reset();
  if (!same_word(text, "auto")) into.tuning.chunk = Bytes(std::round(parse_quantity(text, Dimension::size, 8, 2e9)));
}

/// To a billionth, so that 7 % from a scenario and 0.07 from a runs file are one value.
void parse_threshold(std::string_view text, Problem& into) {
  into.tuning.memory_threshold = std::round(1e9 * parse_quantity(text, Dimension::percentage, 1e-8, 1)) / 1e9;
}

void parse_stencil(std::string_view text, Problem& into) {
  into.sparse.stencil = parse_count(text, 0, 1000);
  if (into.sparse.stencil != 7 && into.sparse.stencil != 27)
    throw InputError(fmt::format("{} is no stencil; use 7 or 27 points", in_quotes(text)));
}

void parse_iterations(std::string_view text, Problem& into) {
  into.sparse.iterations.reset();
  if (!same_word(text, "auto")) into.sparse.iterations = parse_count(text, 1, max_iterations);
}

}  // namespace

// An option comes after those on which its effect depends.
const std::array<OptionKey, 11> option_keys = {{
    {"broadcast", "broadcast", "NAME", "pipeline (default) or binomial", std::nullopt, "pdgemm-daemon", is_tuned,
     [](std::string_view text, Problem& into) {
       into.tuning.broadcast = static_cast<BroadcastKind>(parse_choice("broadcast", text, broadcast_names));
     },
     broadcast_word, as_text<broadcast_word>},
    {"chunk", "chunk_bytes", "SIZE", "Of the pipeline, as in 64KiB (default: auto)", Dimension::size,
     "pdgemm-daemon with the pipeline broadcast",
     [](const KernelName& kernel, const Problem& problem) {
       return kernel.has_tuning && problem.tuning.broadcast == BroadcastKind::pipeline;
     },
     parse_chunk, chunk_word,
     [](const Problem& problem) {
       return problem.tuning.chunk ? Cell(std::lround(problem.tuning.chunk->value)) : Cell();
     }},
    {"dvfs", "dvfs", "NAME", "none (default), basic or grouped", std::nullopt, "pdgemm-daemon", is_tuned,
     [](std::string_view text, Problem& into) {
       into.tuning.dvfs = static_cast<Dvfs>(parse_choice("strategy", text, dvfs_names));
     },
     dvfs_word, as_text<dvfs_word>},
    {"memory_threshold", "memory_threshold", "PERCENT", "Of a node, for the panels of a group (default: 5%)",
     Dimension::percentage, "pdgemm-daemon with grouped DVFS",
     [](const KernelName& kernel, const Problem& problem) {
       return kernel.has_tuning && problem.tuning.dvfs == Dvfs::grouped;
     },
     parse_threshold,
     [](const Problem& problem) { return fmt::format("{:.9g}%", 100 * problem.tuning.memory_threshold); },
     [](const Problem& problem) { return Cell(problem.tuning.memory_threshold); }},
    {"matrix", "matrix", "FILE", "Read A from a Matrix Market file", std::nullopt, "spmv, cg and pcg", is_sparse,
     [](std::string_view text, Problem& into) { into.sparse.matrix = text; }, matrix_word, as_text<matrix_word>},
    {"stencil", "stencil", "N", "Points of Poisson's stencil: 7 (default) or 27", std::nullopt,
     "spmv, cg and pcg without a matrix file",
     [](const KernelName& kernel, const Problem& problem) {
       return kernel.is_sparse() && problem.sparse.matrix.empty();
     },
     parse_stencil, [](const Problem& problem) { return std::to_string(problem.sparse.stencil); },
     [](const Problem& problem) { return Cell(long{problem.sparse.stencil}); }},
    {"variant", "variant", "NAME", "classical (default), or fused: one reduction an iteration", std::nullopt,
     "cg and pcg", iterates,
     [](std::string_view text, Problem& into) {
       into.sparse.variant = static_cast<CgVariant>(parse_choice("variant", text, variant_names));
     },
     variant_word, as_text<variant_word>},
    {"iterations", "iterations", "N", "Run exactly so many (default: auto, which is to the tolerance, or 100 for spmv)",
     Dimension::count, "spmv, cg and pcg", is_sparse, parse_iterations,
     [](const Problem& problem) {
       return problem.sparse.iterations ? std::to_string(*problem.sparse.iterations) : "auto";
     },
     [](const Problem& problem) {
       return problem.sparse.iterations ? Cell(long{*problem.sparse.iterations}) : Cell();
     }},
    {"tolerance", "tolerance", "SHARE", "Of the residual, over b (default: 1e-6)", Dimension::ratio,
     "cg and pcg without a count of iterations",
     [](const KernelName& kernel, const Problem& problem) {
       return iterates(kernel, problem) && !problem.sparse.iterations;
     },
     [](std::string_view text, Problem& into) {
       into.sparse.tolerance = parse_quantity(text, Dimension::ratio, 1e-14, 0.5);
     },
     [](const Problem& problem) { return fmt::format("{}", problem.sparse.tolerance); },
     [](const Problem& problem) { return Cell(problem.sparse.tolerance); }},
    {"device", "device", "NAME", "cpu (default), or gpu: each rank drives one; only in simulation", std::nullopt,
     "spmv, cg and pcg", is_sparse,
     [](std::string_view text, Problem& into) {
       into.sparse.device = static_cast<Device>(parse_choice("device", text, device_names));
     },
     device_word, as_text<device_word>},
    {"gpu_power_cap", "gpu_power_cap_w", "WATTS", "Per GPU, as in 120W (default: none)", Dimension::power,
     "spmv, cg and pcg with the device gpu",
     [](const KernelName& kernel, const Problem& problem) {
       return kernel.is_sparse() && problem.sparse.device == Device::gpu;
     },
     [](std::string_view text, Problem& into) { into.sparse.gpu_power_cap = parse_power_cap(text); },
     [](const Problem& problem) { return cap_word({problem.sparse.gpu_power_cap, {}}); },
     [](const Problem& problem) { return cell_of(problem.sparse.gpu_power_cap); }},
}};

std::string to_text(Iterations::Source source) { return source_names.at(std::to_underlying(source)); }

Iterations::Source parse_iteration_source(std::string_view text) {
  return static_cast<Iterations::Source>(parse_choice("source", text, source_names));
}

std::string to_text(BroadcastKind broadcast) { return broadcast_names.at(std::to_underlying(broadcast)); }
std::string to_text(Dvfs dvfs) { return dvfs_names.at(std::to_underlying(dvfs)); }

std::string OptionKey::flag() const {
  std::string text = fmt::format("--{}", name);
  std::ranges::replace(text, '_', '-');
  return text;
}

bool OptionKey::applies_to(const Problem& problem) const {
  const auto* const kernel = std::ranges::find(kernel_names, problem.kernel, &KernelName::name);
  return kernel != kernel_names.end() && has_effect(*kernel, problem);
}

bool OptionKey::is_set_in(const Problem& problem) const { return applies_to(problem) && word(problem) != word({}); }

std::string OptionKey::complaint() const {
  return fmt::format("has an effect only on {}; ask for that, or leave this out", users);
}

std::string OptionKey::text(const Problem& problem) const {
  return applies_to(problem) ? printable(word(problem)) : "";
}

void drop_idle_options(Problem& problem) {
  for (const OptionKey& key : option_keys) {
    if (!key.applies_to(problem)) key.parse(key.word({}), problem);
  }
}

std::vector<std::string> option_arguments(const Problem& problem) {
  std::vector<std::string> arguments;
  for (const OptionKey& key : option_keys) {
    if (key.is_set_in(problem)) arguments.push_back(key.flag() + "=" + key.word(problem));
  }
  return arguments;
}

std::vector<std::string> option_phrases(const Problem& problem) {
  std::vector<std::string> phrases;
  for (const OptionKey& key : option_keys) {
    if (key.is_set_in(problem)) phrases.push_back(fmt::format("{} {}", key.name, key.text(problem)));
  }
  return phrases;
}

std::string system_in_words(const Problem& problem) {
  const SparseOptions& sparse = problem.sparse;
  if (sparse.matrix.empty()) return fmt::format("{}-point Poisson on {}^3 points", sparse.stencil, problem.n);
  return fmt::format("{} of order {}", printable(sparse.matrix), problem.n);
}

Record option_record(const Problem& problem) {
  Record record;
  for (const OptionKey& key : option_keys)
    record.push_back({key.column, key.applies_to(problem) ? key.cell(problem) : Cell()});
  return record;
}

Record option_record(const Problem& problem, const std::optional<Iterations>& iterations) {
  Record record = option_record(problem);
  if (iterations) std::ranges::find(record, "iterations", &Field::column)->cell = long{iterations->count};
  record.push_back({"iterations_source", iterations ? Cell(to_text(iterations->source)) : Cell()});
  return record;
}

Record tuned_record(const std::optional<Tuned>& tuned, long switches) {
  const Tuned made = tuned.value_or(Tuned());
  const auto count = [&](long value) { return tuned ? Cell(value) : Cell(); };
  const auto chunk = [](Bytes size) { return size > Bytes() ? Cell(std::lround(size.value)) : Cell(); };
  return {{"switches", count(switches)},
          {"group", count(made.group)},
          {"extra_memory_bytes", count(std::lround(made.extra_memory.value))},
          {"row_chunk_bytes", chunk(made.row_chunk)},
          {"column_chunk_bytes", chunk(made.column_chunk)}};
}

}  // namespace joulecast
