// joulecast: the command line.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <regex>

#include "apps/command_line.hpp"
#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "sim/io/values.hpp"
#include "sim/sweep/process_pool.hpp"

namespace joulecast {
namespace {

Format parse_format(std::string_view text) {
  static const std::array<std::string, 3> names = {"table", "csv", "json"};
  return static_cast<Format>(parse_choice("format", text, names));
}

void add_format(CLI::App& command, Format& format) {
  add_parsed(command, "--format", format, parse_format, "NAME", "table (default), csv or json");
}

void add_jobs(CLI::App& command, std::optional<int>& jobs) {
  add_parsed(command, "--jobs", jobs, count_up_to(4096), "N", "Simulations at once (default: one for each core)");
}

void add_cap_and_clock(CLI::App& command, Throttle& throttle) {
  add_parsed(command, "--power-cap", throttle.power_cap, parse_power_cap, "WATTS", "Per socket, as in 100W");
  add_parsed(command, "--frequency", throttle.frequency, parse_frequency, "CLOCK", "As in 2.1GHz");
}

void add_placement(CLI::App& command, Placement& placement) {
  add_parsed(command, "--placement", placement, parse_placement, "A+B", "Ranks on each socket (default: every core)");
}

CLI::App* add_calibrate(CLI::App& app, CalibrateOptions& options) {
  CLI::App* command =
      app.add_subcommand("calibrate", "Measure real nodes, or read measurements, and fit a platform to them");
  command->add_option("-o,--output", options.output, "The platform file to write")->type_name("FILE.yaml")->required();
  command->add_option("--base", options.base, "Gives the values that are not fitted (default: generic)")
      ->type_name("PLATFORM");
  CLI::Option* from =
      command
          ->add_option("--from", options.from,
                       "Measure nothing: fit runs files, likwid output, OSU or IMB ping-pong, nvidia-smi logs")
          ->type_name("FILE");
  command->add_flag("--quick", options.quick, "Measure for about 1 minute instead of 10")->excludes(from);
  add_parsed(*command, "--budget", options.budget, parse_duration, "TIME", "Measure for about this long, as in 30min")
      ->excludes(from);
  command->add_option("--launcher", options.launcher, "Span several nodes through srun or mpirun, with its options")
      ->type_name("COMMAND")
      ->excludes(from);
  add_parsed(*command, "--nodes", options.nodes, count_up_to(256), "N",
             "Nodes to span (default: 2 with a launcher, else 1)")
      ->excludes(from);
  command->add_option("--power-caps", options.power_caps, "Also measure under these caps: auto, or as in 80W,100W")
      ->type_name("LIST")
      ->excludes(from);
  command->add_option("--frequencies", options.frequencies, "Also measure at these clocks: auto, or as in 1.2GHz,2GHz")
      ->type_name("LIST")
      ->excludes(from);
  CLI::Option* gpu_only =
      command->add_flag("--gpu-only", options.gpu_only, "Measure a GPU and not the cores")->excludes(from);
  command->add_flag("--no-gpu", options.no_gpu, "Measure the cores and no GPU")->excludes(from)->excludes(gpu_only);
  command->add_flag("--sbatch", options.sbatch, "Only write a Slurm batch script that calibrates")->excludes(from);
  command->add_flag("--allow-busy", options.allow_busy, "Use runs during which other programs ran");
  command->add_flag("--force", options.force, "Replace the platform file if it exists");
  add_jobs(*command, options.jobs);
  return command;
}

CLI::App* add_validate(CLI::App& app, ValidateOptions& options) {
  CLI::App* command = app.add_subcommand("validate", "Compare a platform's predictions with measured runs");
  command->add_option("platform", options.platform, "A bundled name or a file")->type_name("PLATFORM")->required();
  command->add_option("runs", options.runs, "The measurements")->type_name("RUNS.csv")->required();
  command->add_option("-o,--output", options.output, "The report goes to DIR/PLATFORM-on-RUNS/ (default: results)")
      ->type_name("DIR");
  command->add_flag("--fastest", options.fastest, "Only the fastest repeat of each configuration");
  add_parsed(*command, "--min-time", options.min_time, parse_duration, "TIME",
             "Only runs of at least this long, as in 15s");
  command->add_flag("--allow-busy", options.allow_busy, "Use runs during which other programs ran");
  add_jobs(*command, options.jobs);
  add_format(*command, options.format);
  return command;
}

CLI::App* add_measure(CLI::App& app, MeasureOptions& options) {
  CLI::App* command = app.add_subcommand("measure", "Run a command, and measure this node's energy meanwhile");
  command->add_option("-o,--output", options.output, "Also write the figures and a power timeline here")
      ->type_name("FILE.json");
  const auto parse_watts = [](std::string_view text) { return Watts(parse_quantity(text, Dimension::power, 0, 1e5)); };
  add_parsed(*command, "--idle-power", options.idle_power, parse_watts, "WATTS",
             "Of packages and DRAM, as in 95W (default: measured for a second beforehand)");
  command->footer("The command and its arguments follow --");
  return command;
}

CLI::App* add_throttle(CLI::App& app, ThrottleOptions& options) {
  CLI::App* command =
      app.add_subcommand("throttle", "Run a command with a cap or a clock set on this node, then restore it");
  add_cap_and_clock(*command, options.throttle);
  command->add_flag("--dvfs", options.dvfs, "Let pdgemm-daemon switch the clocks of its cores");
  command->footer("The command and its arguments follow --");
  return command;
}

CLI::App* add_simulate(CLI::App& app, SimulateOptions& options) {
  CLI::App* command =
      app.add_subcommand("simulate", "Predict each configuration or schedule of a scenario, and compare them");
  command->add_option("scenario", options.scenarios, "Scenario files")->type_name("FILE.yaml")->required();
  command->add_option("-o,--output", options.output, "Each scenario writes to DIR/STEM/ (default: results)")
      ->type_name("DIR");
  add_parsed(*command, "--fidelity", options.fidelity, parse_fidelity, "NAME",
             "sampled (default), full (every message) or execute (the arithmetic too)");
  command->add_flag("--best", options.best_only, "Skip the rows that cannot be the best, nor tie with it");
  add_jobs(*command, options.jobs);
  add_format(*command, options.format);
  return command;
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("run", "Run your own MPI program on a simulated platform");
  command->add_option("--platform", options.platform, "A bundled name or a file")->type_name("PLATFORM")->required();
  add_parsed(*command, "--ranks", options.run.ranks, count_up_to(max_program_ranks), "N", "MPI ranks")->required();
  add_placement(*command, options.placement);
  add_cap_and_clock(*command, options.run.throttle);
  command->add_option("-o,--output", options.output, "Also write the figures here")->type_name("FILE.json");
  command->add_option("--results", options.results, "The report goes to DIR/PROGRAM-on-PLATFORM/ (default: results)")
      ->type_name("DIR");
  command->add_flag("--skip-blas", options.run.skips_blas, "Price BLAS of levels 2 and 3 without doing the arithmetic");
  const auto parse_ratio = [](std::string_view text) { return parse_quantity(text, Dimension::ratio, 0, 1e3); };
  add_parsed(*command, "--host-ratio", options.run.host_ratio, parse_ratio, "X",
             "Other computation takes X times as long there as here (default: measured)");
  command->add_flag("--allow-missing", options.run.allows_missing, "Start although it uses MPI that joulecast lacks");
  command->footer("The program and its arguments follow --");
  return command;
}

/// With a unit, or as Slurm has it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
Seconds parse_time_limit(const std::string& text) {
  static const std::regex slurm(R"((?:(\d{1,3})-)?(\d{1,6})(?::(\d{1,2}))?(?::(\d{1,2}))?)");
  std::smatch match;
  if (!std::regex_match(text, match, slurm)) return parse_duration(text);
  const auto part = [&](int index) { return match[index].matched ? std::stod(match[index]) : 0; };
  const Seconds unit = match[1].matched || match[4].matched ? hour : minute;
  return part(1) * day + (part(2) + part(3) / 60 + part(4) / 3600) * unit;
}

CLI::App* add_submit(CLI::App& app, SubmitOptions& options) {
  CLI::App* command = app.add_subcommand("submit", "Pick the nodes and the start of one job, and hand it to sbatch");
  command->add_option("scenario", options.scenario, "A schedule scenario")->type_name("FILE.yaml")->required();
  command->add_flag("--dry-run", options.dry_run, "Only print the batch script");
  CLI::Option* job =
      command->add_option("--job", options.job, "Which of the scenario's jobs the command is")->type_name("NAME");
  CLI::Option* nodes =
      add_parsed(*command, "--nodes", options.nodes, count_up_to(max_ranks), "N", "Leave no choice of nodes");
  add_parsed(*command, "--time", options.time, parse_time_limit, "TIME",
             "Of a job that the scenario does not describe, as in 2h or 02:00:00")
      ->needs(nodes)
      ->excludes(job);
  command->add_option("--at", options.at, "The earliest start (default: now)")->type_name("DATE");
  command->add_option("--sbatch", options.sbatch_options, "One more option, as in --sbatch=--partition=debug")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command->footer("The command and its arguments follow --");
  return command;
}

CLI::App* add_export(CLI::App& app, ExportOptions& options) {
  CLI::App* command =
      app.add_subcommand("export", "Write a platform for plain smpirun, and print the command that runs on it");
  command->add_option("platform", options.platform, "A bundled name or a file")->type_name("PLATFORM")->required();
  add_parsed(*command, "--ranks", options.ranks, count_up_to(max_ranks), "N", "MPI ranks")->required();
  add_placement(*command, options.placement);
  command->add_option("-o,--output", options.output, "Folder for the files")->type_name("DIR")->required();
  add_parsed(*command, "--kernel", options.kernel, parse_kernel, "NAME",
             "Kernel in the command (default: ime for a square number of ranks, else pdgesv)");
  add_parsed(*command, "--n", options.n, count_up_to(max_order), "N",
             "n in the command (default: 2048, or 64 for a stencil)");
  return command;
}

int run(int argc, char** argv) {
  CLI::App app("Predicts the time, power and energy of MPI linear algebra on a cluster.", "joulecast");
  app.set_version_flag("--version", "joulecast " JOULECAST_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Start with: joulecast simulate scenarios/quickstart.yaml");
  SimulateOptions simulate_options;
  const CLI::App* simulate_command = add_simulate(app, simulate_options);
  RunOptions run_options;
  const CLI::App* run_command = add_run(app, run_options);
  SubmitOptions submit_options;
  const CLI::App* submit_command = add_submit(app, submit_options);
  CalibrateOptions calibrate_options;
  const CLI::App* calibrate_command = add_calibrate(app, calibrate_options);
  ValidateOptions validate_options;
  const CLI::App* validate_command = add_validate(app, validate_options);
  MeasureOptions measure_options;
  const CLI::App* measure_command = add_measure(app, measure_options);
  ThrottleOptions throttle_options;
  const CLI::App* throttle_command = add_throttle(app, throttle_options);
  const CLI::App* restore_command =
      app.add_subcommand("restore", "Take back a cap or clock that a killed program left on this node");
  ExportOptions export_options;
  const CLI::App* export_command = add_export(app, export_options);
  std::string platform;
  CLI::App* platforms_command = app.add_subcommand("platforms", "List the bundled platforms, or show one");
  platforms_command->add_option("platform", platform, "A bundled name or a file")->type_name("PLATFORM");

  // What follows is another program's command line, which CLI11 would split and unquote.
  if (const std::string_view name = argc > 1 ? argv[1] : "";
      name == "measure" || name == "throttle" || name == "submit" || name == "run") {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes != argv + argc) measure_options.command.assign(dashes + 1, argv + argc);
    // Without the dashes, the program's words are no options of ours, and the command says where they go.
    if (dashes == argv + argc) app.get_subcommand("run")->prefix_command();
    run_options.command = submit_options.command = throttle_options.command = measure_options.command;
    argc = static_cast<int>(dashes - argv);
  }
  if (const auto help = parse_command_line(app, argc, argv)) {
    fmt::print("{}", *help);
    return 0;
  }
  if (*simulate_command) return simulate(simulate_options);
  if (*run_command) return run_program(run_options);
  if (*submit_command) return submit(submit_options);
  if (*calibrate_command) return calibrate(calibrate_options);
  if (*validate_command) return validate(validate_options);
  if (*measure_command) return measure(measure_options);
  if (*throttle_command) return throttle(throttle_options);
  if (*restore_command) return restore();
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
    fmt::print(stderr, "{}\n", error.what());
    return joulecast::exit_bad_input;
  } catch (const joulecast::Interrupted& interruption) {
    std::fputs("Interrupted.\n", stderr);
    return joulecast::exit_interrupted + interruption.signal;
  } catch (const std::exception& error) {
    fmt::print(stderr, "joulecast: {}\n", error.what());
  }
  return joulecast::exit_failed;
}
