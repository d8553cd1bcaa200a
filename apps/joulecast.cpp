// joulecast: the command line.
#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "apps/command_line.hpp"
#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

Format parse_format(std::string_view text) {
  static const std::array<std::string, 3> names = {"table", "csv", "json"};
  return static_cast<Format>(parse_choice("format", text, names));
}

CLI::App* add_simulate(CLI::App& app, SimulateOptions& options) {
  CLI::App* command =
      app.add_subcommand("simulate", "Predict time, power and energy for each configuration of a scenario");
  command->add_option("scenario", options.scenarios, "Scenario files")->type_name("FILE.yaml")->required();
  command->add_option("-o,--output", options.output, "Each scenario writes to DIR/STEM/ (default: results)")
      ->type_name("DIR");
  add_parsed(*command, "--fidelity", options.fidelity, parse_fidelity, "NAME",
             "sampled (default), full (every message) or execute (the arithmetic too)");
  add_parsed(*command, "--jobs", options.jobs, count_up_to(4096), "N", "Workers at once (default: one for each core)");
  add_parsed(*command, "--format", options.format, parse_format, "NAME", "table (default), csv or json");
  return command;
}

CLI::App* add_export(CLI::App& app, ExportOptions& options) {
  CLI::App* command =
      app.add_subcommand("export", "Write a platform for plain smpirun, and print the command that runs on it");
  command->add_option("platform", options.platform, "A bundled name or a file")->type_name("PLATFORM")->required();
  add_parsed(*command, "--ranks", options.ranks, count_up_to(max_ranks), "N", "MPI ranks")->required();
  add_parsed(*command, "--placement", options.placement, parse_placement, "A+B",
             "Ranks on each socket (default: every core)");
  command->add_option("-o,--output", options.output, "Folder for the files")->type_name("DIR")->required();
  add_parsed(*command, "--kernel", options.kernel, parse_kernel, "NAME",
             "Kernel in the command (default: ime for a square number of ranks, else pdgesv)");
  add_parsed(*command, "--n", options.n, count_up_to(max_order), "N", "Matrix order in the command (default: 2048)");
  return command;
}

int run(int argc, char** argv) {
  CLI::App app("Predicts the time, power and energy of MPI linear algebra on a cluster.", "joulecast");
  app.set_version_flag("--version", "joulecast " JOULECAST_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Start with: joulecast simulate scenarios/quickstart.yaml");
  SimulateOptions simulate_options;
  const CLI::App* simulate_command = add_simulate(app, simulate_options);
  ExportOptions export_options;
  const CLI::App* export_command = add_export(app, export_options);
  std::string platform;
  CLI::App* platforms_command = app.add_subcommand("platforms", "List the bundled platforms, or show one");
  platforms_command->add_option("platform", platform, "A bundled name or a file")->type_name("PLATFORM");

  if (const auto help = parse_command_line(app, argc, argv)) {
    fmt::print("{}", *help);
    return 0;
  }
  if (*simulate_command) return simulate(simulate_options);
  if (*export_command) return export_platform(export_options);
  if (*platforms_command) return show_platforms(platform);
  fmt::print(stderr, "{}", app.help());
  return exit_bad_input;
}

}  // namespace
}  // namespace joulecast

int main(int argc, char** argv) {
  try {
    const int status = joulecast::run(argc, argv);
    if (std::fflush(stdout) == 0) return status;
    std::perror("joulecast: cannot write to standard output");
  } catch (const joulecast::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return joulecast::exit_bad_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "joulecast: %s\n", error.what());
  }
  return joulecast::exit_failed;
}
