// The result of "joulecast run", as tables and in words; docs/programs.md describes them.
#pragma once

#include <string>
#include <vector>

#include "sim/io/table.hpp"
#include "sim/model/platform.hpp"
#include "sim/model/program_run.hpp"

namespace joulecast {

struct ProgramResult {
  std::string name;
  Platform platform;
  Placement placement;
  ProgramRun run;
  std::string status = "ok";  // or "failed: " and the cause
  int exit_status = 0;
  std::optional<ProgramPrediction> predicted{};  // unless the run was cut short

  /// The one row of results.csv.
  [[nodiscard]] Record record() const;

  /// These are empty without a prediction.
  [[nodiscard]] std::vector<Record> call_records() const;
  [[nodiscard]] std::vector<Record> node_records() const;
  [[nodiscard]] std::vector<Record> socket_records() const;
};

/// What the figures rest on, a sentence each.
std::vector<std::string> caveats(const ProgramResult& result, const ProgramPrediction& predicted);
std::string headline(const ProgramResult& result, const ProgramPrediction& predicted);
/// For a terminal.
std::string summary(const ProgramResult& result, const ProgramPrediction& predicted);

}  // namespace joulecast
