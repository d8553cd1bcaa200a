// The outcome of each configuration, and the columns that show it; docs/results.md describes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/io/table.hpp"
#include "sim/model/run.hpp"
#include "sim/sweep/scenario.hpp"

namespace joulecast {

inline constexpr const char* skipped_status = "skipped: cannot be the best";

/// How a row compares with those for the same problem.
struct Merit {
  bool pareto = false;  // none is better in both time and energy at the plug
  bool within_limits = false;
  bool recommended = false;
  bool tied = false;  // with the recommended one, within the model's error
};

struct Result {
  std::size_t index;  // of its case in the scenario
  Case asked;
  Fidelity fidelity;
  std::string status;                      // "ok", why the configuration cannot run, or "failed: " and the cause
  std::optional<Prediction> prediction{};  // where the status is ok
  std::optional<Merit> merit{};            // likewise, once the sweep has ended
  std::string log{};                       // what a worker that failed wrote

  [[nodiscard]] bool failed() const { return status.starts_with("failed"); }
  [[nodiscard]] bool skipped() const { return status == skipped_status; }

  /// These need a prediction.
  [[nodiscard]] const Prediction& predicted() const;
  [[nodiscard]] Cost cost() const;
  [[nodiscard]] Watts peak_at_plug() const;
};

Standing weakest_standing(const Platform& platform);

/// The columns of time, energy and power that any run has; empty cells without a prediction.
Record bill_record(const std::optional<Prediction>& predicted);
std::vector<Record> node_figures(const Platform& platform, const Layout& layout, const Bill& bill);
std::vector<Record> socket_figures(const Layout& layout, const Bill& bill);

Record result_record(const Result& result);
std::vector<Record> node_records(const Result& result);
std::vector<Record> socket_records(const Result& result);

/// Records without figures, for the headers of those tables.
Record node_columns(const Result& result);
Record socket_columns(const Result& result);

}  // namespace joulecast
