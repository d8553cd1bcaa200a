// The outcome of each configuration, and the columns that show it; docs/results.md describes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/io/table.hpp"
#include "sim/model/run.hpp"
#include "sim/sweep/scenario.hpp"

namespace joulecast {

struct Result {
  std::size_t index;  // of its case in the scenario
  Case asked;
  Fidelity fidelity;
  std::string status;                      // "ok", why the configuration cannot run, or "failed: " and the cause
  std::optional<Prediction> prediction{};  // where the status is ok
  std::optional<bool> pareto{};            // known once the sweep has ended
  std::string log{};                       // what a worker that failed wrote

  [[nodiscard]] bool failed() const { return status.starts_with("failed"); }
};

/// Marks the results that no other for the same problem beats in both time and energy at the plug.
void mark_pareto_front(std::vector<Result>& results);

Record result_record(const Result& result);
std::vector<Record> node_records(const Result& result);
std::vector<Record> socket_records(const Result& result);

/// Records without figures, for the headers of those tables.
Record node_columns(const Result& result);
Record socket_columns(const Result& result);

}  // namespace joulecast
