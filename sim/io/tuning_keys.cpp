#include "sim/io/tuning_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/kernel_list.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

const std::array<std::string, 2> broadcast_names = {"binomial", "pipeline"};
const std::array<std::string, 3> dvfs_names = {"none", "basic", "grouped"};

bool always(const Tuning& /*tuning*/) { return true; }

std::string broadcast_word(const Tuning& tuning) { return to_text(tuning.broadcast); }
std::string dvfs_word(const Tuning& tuning) { return to_text(tuning.dvfs); }

std::string chunk_word(const Tuning& tuning) {
  std::string word = tuning.chunk ? format_quantity(tuning.chunk->value, Dimension::size, 12) : "auto";
  std::erase(word, ' ');
  return word;
}

void parse_chunk(std::string_view text, Tuning& into) {
  into.chunk.reset();
  if (!same_word(text, "auto")) into.chunk = Bytes(std::round(parse_quantity(text, Dimension::size, 8, 2e9)));
}

/// To a billionth, so that 7 % from a scenario and 0.07 from a runs file are one value.
void parse_threshold(std::string_view text, Tuning& into) {
  into.memory_threshold = std::round(1e9 * parse_quantity(text, Dimension::percentage, 1e-8, 1)) / 1e9;
}

}  // namespace

const std::array<TuningKey, 4> tuning_keys = {{
    {"broadcast",
     "broadcast",
     "NAME",
     "pipeline (default) or binomial",
     {},
     "",
     always,
     [](std::string_view text, Tuning& into) {
       into.broadcast = static_cast<BroadcastKind>(parse_choice("broadcast", text, broadcast_names));
     },
     broadcast_word,
     [](const Tuning& tuning) { return Cell(broadcast_word(tuning)); }},
    {"chunk", "chunk_bytes", "SIZE", "Of the pipeline, as in 64KiB (default: auto)", Dimension::size,
     " with the pipeline broadcast", [](const Tuning& tuning) { return tuning.broadcast == BroadcastKind::pipeline; },
     parse_chunk, chunk_word,
     [](const Tuning& tuning) { return tuning.chunk ? Cell(std::lround(tuning.chunk->value)) : Cell(); }},
    {"dvfs",
     "dvfs",
     "NAME",
     "none (default), basic or grouped",
     {},
     "",
     always,
     [](std::string_view text, Tuning& into) {
       into.dvfs = static_cast<Dvfs>(parse_choice("strategy", text, dvfs_names));
     },
     dvfs_word,
     [](const Tuning& tuning) { return Cell(dvfs_word(tuning)); }},
    {"memory_threshold", "memory_threshold", "PERCENT", "Of a node, for the panels of a group (default: 5%)",
     Dimension::percentage, " with grouped DVFS", [](const Tuning& tuning) { return tuning.dvfs == Dvfs::grouped; },
     parse_threshold, [](const Tuning& tuning) { return fmt::format("{:.9g}%", 100 * tuning.memory_threshold); },
     [](const Tuning& tuning) { return Cell(tuning.memory_threshold); }},
}};

std::string to_text(BroadcastKind broadcast) { return broadcast_names.at(static_cast<std::size_t>(broadcast)); }
std::string to_text(Dvfs dvfs) { return dvfs_names.at(static_cast<std::size_t>(dvfs)); }

std::string TuningKey::flag() const {
  std::string text = fmt::format("--{}", name);
  std::ranges::replace(text, '_', '-');
  return text;
}

bool TuningKey::applies_to(const Problem& problem) const {
  const auto* const kernel = std::ranges::find(kernel_names, problem.kernel, &KernelName::name);
  return kernel != kernel_names.end() && kernel->has_tuning && has_effect(problem.tuning);
}

bool TuningKey::is_set_in(const Problem& problem) const {
  return applies_to(problem) && word(problem.tuning) != word({});
}

std::string TuningKey::complaint() const {
  return fmt::format("has an effect only on pdgemm-daemon{}; ask for that, or leave this out", needs);
}

std::string TuningKey::text(const Problem& problem) const { return applies_to(problem) ? word(problem.tuning) : ""; }

void drop_idle_tuning(Problem& problem) {
  for (const TuningKey& key : tuning_keys) {
    if (!key.applies_to(problem)) key.parse(key.word({}), problem.tuning);
  }
}

std::vector<std::string> tuning_arguments(const Problem& problem) {
  std::vector<std::string> arguments;
  for (const TuningKey& key : tuning_keys) {
    if (key.is_set_in(problem)) arguments.push_back(key.flag() + "=" + key.word(problem.tuning));
  }
  return arguments;
}

std::vector<std::string> tuning_phrases(const Problem& problem) {
  std::vector<std::string> phrases;
  for (const TuningKey& key : tuning_keys) {
    if (key.is_set_in(problem)) phrases.push_back(fmt::format("{} {}", key.name, key.word(problem.tuning)));
  }
  return phrases;
}

Record tuning_record(const Problem& problem) {
  Record record;
  for (const TuningKey& key : tuning_keys)
    record.push_back({key.column, key.applies_to(problem) ? key.cell(problem.tuning) : Cell()});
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
