#include "calib/fit/slurm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <regex>
#include <system_error>
#include <thread>

#include "calib/fit/measurement_files.hpp"
#include "sim/io/arguments.hpp"
#include "sim/io/table.hpp"
#include "sim/sweep/process_pool.hpp"

namespace joulecast {

std::optional<std::string> slurm_energy_plugin() {
  const std::regex setting(R"(AcctGatherEnergyType\s*=\s*acct_gather_energy/(rapl|ipmi|xcc|pm_counters|ibmaem)\s*)");
  for (const std::string& line : lines_of(run_to_end({"scontrol", "show", "config"}).output)) {
    if (std::smatch parts; std::regex_match(line, parts, setting)) return parts.str(1);
  }
  return std::nullopt;
}

bool add_accounted_energy(MeasuredRun& run, const std::string& plugin) {
  const std::regex finished(R"(([^|]+)\|COMPLETED\|(\d+)\|(\d*))");
  // The record reaches the database a moment after the step has ended.
  for (int tries = 0; tries < 20; ++tries) {
    const ProcessPool::Exit answer = run_to_end({"sacct", "--noheader", "--parsable2", "--jobs=" + run.name,
                                                 "--format=JobID,State,ElapsedRaw,ConsumedEnergyRaw"});
    if (answer.status != 0) return false;
    for (const std::string& line : lines_of(answer.output)) {
      std::smatch parts;
      if (!std::regex_match(line, parts, finished) || parts[1] != run.name) continue;
      // Slurm writes 0, nothing, or one of its largest integers for what it did not measure.
      const Joules energy(parts[3].length() == 0 ? 0 : std::stod(parts[3]));
      if (energy == Joules() || energy > Joules(1e15)) return false;
      (plugin == "rapl" ? run.energies.both : run.energies.wall) = energy;
      run.window = Seconds(std::stod(parts[2]));
      run.window_resolution = Seconds(1);
      run.meter = "slurm-" + plugin;
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
  return false;
}

std::vector<std::string> job_options(const Launcher& launcher, int nodes, Seconds budget) {
  // Half as long again for slow launches, and the fit.
  const long minutes = std::lround(std::ceil(1.5 * budget.value / 60)) + 10;
  std::vector<std::string> options = {"--job-name=joulecast-calibrate", fmt::format("--nodes={}", nodes), "--exclusive",
                                      "--mem=0", fmt::format("--time={}", minutes)};
  const std::regex for_the_job(
      R"(\s(?:(-[pAqCwxt])|(--(?:partition|account|qos|constraint|reservation|nodelist|exclude|time))[=\s]))"
      R"(\s*['"]?([^\s'"]+))");
  const std::string& line = launcher.command();
  for (std::sregex_iterator option(line.begin(), line.end(), for_the_job), end; option != end; ++option) {
    options.push_back(((*option)[1].matched ? option->str(1) : option->str(2) + "=") + option->str(3));
  }
  return options;
}

std::string batch_script(const std::vector<std::string>& job_options, const std::vector<std::string>& command) {
  return fmt::format("#!/bin/bash\n#SBATCH {}\ncd {} || exit\nexec -- {}\n", fmt::join(job_options, "\n#SBATCH "),
                     shell_line({std::filesystem::current_path()}), shell_line(command));
}

void exec_in_allocation(std::vector<std::string> job_options, const std::vector<std::string>& command) {
  std::vector<std::string> words = std::move(job_options);
  words.insert(words.begin(), "salloc");
  words.append_range(command);
  execvp("salloc", argument_vector(words).data());
  throw std::system_error(errno, std::generic_category(), "cannot run salloc");
}

}  // namespace joulecast
