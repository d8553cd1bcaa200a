// The options of pdgemm-daemon. Each is declared once, for scenarios, command lines, results and runs files.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/table.hpp"
#include "sim/model/parameters.hpp"
#include "sim/model/problem.hpp"

namespace joulecast {

struct TuningKey {
  const char* name;    // in a scenario
  const char* column;  // in results and runs files
  const char* type;
  const char* help;
  std::optional<Dimension> dimension;  // none for a word
  const char* needs;                   // in words, for it to have an effect

  bool (*has_effect)(const Tuning&);
  /// Throws InputError without a place.
  void (*parse)(std::string_view text, Tuning& into);
  /// One word, from which `parse` gets the value back.
  std::string (*word)(const Tuning&);
  Cell (*cell)(const Tuning&);

  [[nodiscard]] std::string flag() const;
  [[nodiscard]] bool applies_to(const Problem& problem) const;
  /// Whether it applies, and is not at its default.
  [[nodiscard]] bool is_set_in(const Problem& problem) const;
  /// What to tell a user who gave it in vain.
  [[nodiscard]] std::string complaint() const;
  /// As it is shown to people; empty where it does not apply.
  [[nodiscard]] std::string text(const Problem& problem) const;
};

extern const std::array<TuningKey, 4> tuning_keys;

std::string to_text(BroadcastKind broadcast);
std::string to_text(Dvfs dvfs);

/// Puts each option that has no effect at its default, so that problems that run alike compare equal.
void drop_idle_tuning(Problem& problem);

/// Such as "--dvfs=basic", for the options that are set.
std::vector<std::string> tuning_arguments(const Problem& problem);

/// Such as "dvfs basic", likewise.
std::vector<std::string> tuning_phrases(const Problem& problem);

/// A cell for each option, empty where it does not apply.
Record tuning_record(const Problem& problem);

/// What the kernel has made of them; empty cells for other kernels.
Record tuned_record(const std::optional<Tuned>& tuned, long switches);

}  // namespace joulecast
