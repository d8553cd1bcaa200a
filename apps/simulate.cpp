// joulecast simulate
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "apps/progress_bar.hpp"
#include "apps/result_table.hpp"
#include "sim/io/input_error.hpp"
#include "sim/sweep/result_folder.hpp"
#include "sim/sweep/sweep.hpp"

namespace joulecast {
namespace {

struct Study {
  std::string name;
  std::vector<Case> cases;
};

/// Reads all scenarios first, so that a mistake in the last does not wait for the others to run.
std::vector<Study> read_studies(const std::vector<std::filesystem::path>& files) {
  std::vector<Study> studies;
  std::map<std::string, std::filesystem::path> file_of;
  for (const auto& file : files) {
    const Study& study = studies.emplace_back(Study{file.stem().string(), read_scenario(file)});
    if (study.name == "." || study.name == "..") throw InputError(file.string(), "its name gives no folder; rename it");
    if (const auto [other, fresh] = file_of.emplace(study.name, file); !fresh) {
      throw InputError(file.string(), fmt::format("its results would overwrite those of {}; rename one of them",
                                                  other->second.string()));
    }
  }
  return studies;
}

}  // namespace

int simulate(const SimulateOptions& options) {
  const std::vector<Study> studies = read_studies(options.scenarios);
  std::vector<ResultFolder> folders;
  folders.reserve(studies.size());
  for (const Study& study : studies) folders.emplace_back(options.output / study.name);

  int status = 0;
  std::vector<Record> records;
  for (std::size_t i = 0; i < studies.size() && status < exit_interrupted; ++i) {
    const auto [results, interruption] = [&] {
      ProgressBar bar(printable(studies[i].name));
      return run_sweep(
          studies[i].cases, options.fidelity, options.jobs.value_or(usable_cores()),
          [&](const Result& result) { folders[i].add(result); }, [&](const Progress& progress) { bar.show(progress); });
    }();
    folders[i].rewrite(results);
    if (options.format == Format::table && !results.empty())
      fmt::print("{}{}", i > 0 ? "\n" : "", result_table(results));
    std::ranges::transform(results, std::back_inserter(records), result_record);
    std::fflush(stdout);

    const std::string folder = printable(folders[i].path().string());
    if (const auto failures = std::ranges::count_if(results, &Result::failed); failures > 0) {
      fmt::print(stderr, "{} of {} runs failed; their rows say why, and {}/failures.log has the details\n", failures,
                 results.size(), folder);
      status = exit_failed;
    }
    if (interruption != 0) {
      fmt::print(stderr, "Interrupted after {} of {} configurations.\n", results.size(), studies[i].cases.size());
      status = exit_interrupted + interruption;
    }
    if (!results.empty()) fmt::print(stderr, "Wrote results.csv, nodes.csv and sockets.csv to {}\n", folder);
  }
  if (options.format == Format::json) fmt::print("{}", to_json(records));
  if (options.format == Format::csv) fmt::print("{}", to_csv(records));
  return status;
}

}  // namespace joulecast
