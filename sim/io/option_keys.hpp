// The options that only some kernels have. Each is declared once, for scenarios, command lines, results and runs files.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/kernel_list.hpp"
#include "sim/io/table.hpp"
#include "sim/model/parameters.hpp"
#include "sim/model/problem.hpp"

namespace joulecast {

struct OptionKey {
  const char* name;    // in a scenario
  const char* column;  // in results and runs files
  const char* type;
  const char* help;
  std::optional<Dimension> dimension;  // none for a word
  const char* users;                   // in words: where it has an effect
  bool (*has_effect)(const KernelName&, const Problem&);
  /// Throws InputError without a place.
  void (*parse)(std::string_view text, Problem& into);
  /// One word, from which `parse` gets the value back.
  std::string (*word)(const Problem&);
  Cell (*cell)(const Problem&);

  [[nodiscard]] std::string flag() const;
  [[nodiscard]] bool applies_to(const Problem& problem) const;
  /// Whether it applies, and is not at its default.
  [[nodiscard]] bool is_set_in(const Problem& problem) const;
  /// What to tell a user who gave it in vain.
  [[nodiscard]] std::string complaint() const;
  /// As it is shown to people; empty where it does not apply.
  [[nodiscard]] std::string text(const Problem& problem) const;
};

extern const std::array<OptionKey, 11> option_keys;

std::string to_text(BroadcastKind broadcast);
std::string to_text(Dvfs dvfs);
std::string to_text(Iterations::Source source);
Iterations::Source parse_iteration_source(std::string_view text);

/// Puts each option that has no effect at its default, so that problems that run alike compare equal.
void drop_idle_options(Problem& problem);

/// Such as "--dvfs=basic", for the options that are set.
std::vector<std::string> option_arguments(const Problem& problem);

/// Such as "dvfs basic", likewise.
std::vector<std::string> option_phrases(const Problem& problem);

/// Of a sparse kernel, as in "7-point Poisson on 128^3 points".
std::string system_in_words(const Problem& problem);

/// A cell for each option, empty where it does not apply.
Record option_record(const Problem& problem);

/// With the iterations that were run in place of those that were asked for, and how that count is known.
Record option_record(const Problem& problem, const std::optional<Iterations>& iterations);

/// What the kernel has made of them; empty cells for other kernels.
Record tuned_record(const std::optional<Tuned>& tuned, long switches);

}  // namespace joulecast
