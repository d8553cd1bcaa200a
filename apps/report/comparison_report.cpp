#include <fmt/format.h>

#include "apps/comparison_records.hpp"
#include "apps/report/page.hpp"
#include "apps/report/report.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

/// As in "a median error of 2.4 % in time and 0.6 % in power".
std::string median_errors(const std::vector<ErrorSummary>& summaries) {
  std::vector<std::string> parts;
  for (const ErrorSummary& each : summaries) {
    // The last are of all kernels together, or of the only one.
    if (each.kernel == summaries.back().kernel)
      parts.push_back(fmt::format("{:.1f} % in {}", 100 * each.median, each.quantity));
  }
  if (parts.empty()) return "no figure to compare";
  const std::string last = std::move(parts.back());
  parts.pop_back();
  return fmt::format("a median error of {}{}{}", fmt::join(parts, ", "), parts.empty() ? "" : " and ", last);
}

std::string comparison_report(const std::string& name, const std::string& opening, const Platform& platform,
                              const std::vector<Comparison>& comparisons, std::vector<std::string> caveats) {
  const std::vector<ErrorSummary> summaries = summarise(comparisons);
  caveats.emplace_back("An error is predicted over measured, less one. Power and energy cover each run's window.");
  caveats.push_back(fmt::format("{} of the platform's {} values are assumed.",
                                count_values(platform, Standing::assumed), parameters_of(platform).size()));
  return report_page(name, fmt::format("{} with {}.", opening, median_errors(summaries)),
                     {{"runs", page_table(records_of(comparisons))},
                      {"summary", page_table(records_of(summaries))},
                      {"caveats", caveats},
                      {"platforms", nlohmann::ordered_json::array({page_platform(platform)})}},
                     assets::comparison_script);
}

}  // namespace

std::string validation_report(const std::string& name, const Platform& platform,
                              const std::vector<Comparison>& comparisons, const std::string& omissions) {
  const std::string opening = fmt::format("{} predicts {} measured run{}", platform.name, comparisons.size(),
                                          comparisons.size() == 1 ? "" : "s");
  return comparison_report(name, opening, platform, comparisons, {omissions + "."});
}

std::string calibration_report(const std::string& name, const Fit& fit, const std::string& omissions) {
  Platform platform = fit.platform;
  platform.name = name;
  std::vector<std::string> caveats = {
      R"(These are the very runs that were fitted, so others will be further off; "joulecast validate" checks that.)",
      omissions + "."};
  if (!fit.has_energy) caveats.emplace_back("No energy was measured, so power is not fitted.");
  const std::string opening = fmt::format("The fit measures {} of the {} values of {}, and follows its own runs",
                                          fit.measured.size(), parameters_of(platform).size(), name);
  return comparison_report(name, opening, platform, fit.comparisons, caveats);
}

}  // namespace joulecast
