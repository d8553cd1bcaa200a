// joulecast run
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "apps/program_result.hpp"
#include "apps/report/report.hpp"
#include "apps/users_command.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/memory_file.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/program_file.hpp"
#include "sim/io/program_json.hpp"
#include "sim/io/smpi_files.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/sweep/process_pool.hpp"
#include "sim/sweep/result_folder.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

/// Sets the environment, and returns the command that simulates the program.
std::vector<std::string> prepare_command(const ProgramFile& file, std::vector<std::string> command,
                                         const std::string& users_preload) {
  // A rank is one core.
  for (const char* threads : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"})
    setenv(threads, "1", 1);
  // Each rank has its own Fortran library, and all write to one file.
  setenv("GFORTRAN_UNBUFFERED_PRECONNECTED", "y", 1);
  // The ranks' copies take their addresses from the original.
  setenv("LD_BIND_NOW", "1", 1);
  if (!file.is_executable) {
    command.insert(command.begin(), {program_folder() / "joulecast-worker", "program", file.path});
    return command;
  }
  // LD_PRELOAD splits at spaces, which the folder's own name may have. SimGrid comes before Open MPI, for both define
  // the functions that the bridge calls.
  const std::filesystem::path library = program_folder() / "../lib/libjoulecast-preload.so";
  if (!std::filesystem::exists(library)) throw std::runtime_error(library.string() + " is missing; build it again");
  const int folder = open(library.parent_path().c_str(), O_PATH | O_CLOEXEC);
  const std::string preload =
      fmt::format("{}/{} {} {}", path_for_child(folder), library.filename().string(), JOULECAST_SIMGRID, users_preload);
  setenv("LD_PRELOAD", preload.c_str(), 1);
  command.front() = file.path;
  return command;
}

std::string cause_without_answer(int status) {
  if (status == exit_interrupted + SIGKILL) return "it was killed; all ranks share this computer's memory";
  return status > exit_interrupted ? fmt::format("it was ended by signal {}", status - exit_interrupted)
                                   : fmt::format("it ended with status {} before its ranks did", status);
}

void simulate(const ProgramFile& file, const std::vector<std::string>& command, ProgramResult& result) {
  const MemoryFile xml(platform_xml(for_programs(result.platform), result.placement, result.run.ranks));
  const char* const preload = std::getenv("LD_PRELOAD");
  const ProgramRequest request{result.run, path_for_child(xml.descriptor()), preload != nullptr ? preload : ""};
  const MemoryFile exchange(to_json(request));
  setenv(exchange_variable, path_for_child(exchange.descriptor()).c_str(), 1);
  const int status = run_command(prepare_command(file, command, request.preload));
  const std::string text = exchange.content();
  if (status == exit_interrupted + SIGINT || status == exit_interrupted + SIGTERM ||
      status == exit_interrupted + SIGHUP) {
    if (text.empty() || text == to_json(request)) throw Interrupted(status - exit_interrupted);
  }
  if (text == to_json(request))
    throw InputError(printable(command.front()), fmt::format("the system could not load it (status {})", status));
  const ProgramAnswer answer =
      text.empty() ? ProgramFailure{cause_without_answer(status)} : program_answer_from_json(text);
  result.exit_status = status;
  if (const auto* failure = std::get_if<ProgramFailure>(&answer)) {
    if (failure->is_bad_input) throw InputError(failure->cause);
    fmt::print(stderr, "joulecast: {}: {}\n", printable(result.name), failure->cause);
    result.status = "failed: " + failure->cause;
    result.exit_status = status == 0 ? exit_failed : status;
  } else {
    result.predicted = std::get<ProgramPrediction>(answer);
  }
}

Json to_object(const ProgramResult& result, const std::vector<std::string>& command) {
  Json object = {{"command", command}};
  object.update(json_of(result.record()));
  for (const auto& [key, records] : {std::pair("calls", result.call_records()),
                                     {"by_node", result.node_records()},
                                     {"by_socket", result.socket_records()}}) {
    object[key] = Json::array();
    for (const Record& record : records) object[key].push_back(json_of(record));
  }
  object["caveats"] = result.predicted ? caveats(result, *result.predicted) : std::vector<std::string>();
  return object;
}

}  // namespace

int run_program(const RunOptions& options) {
  if (options.command.empty())
    throw InputError("give the program after --, as in: joulecast run --platform marconi-a3 --ranks 96 -- ./solver");
  ProgramResult result{"", read_platform(find_platform(options.platform)), options.placement, options.run};
  if (result.placement.empty()) result.placement = full_placement(result.platform);
  if (const auto reason =
          infeasibility(result.platform, {{}, options.run.ranks, result.placement, options.run.throttle}))
    throw InputError(*reason);
  const ProgramFile file = find_program(options.command.front());
  result.name = file.path.filename();
  if (!options.output.empty()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(options.output, file.path, ignored))
      throw InputError(printable(options.output.string()), "is the program itself; choose another -o");
    prepare_file(options.output);
  }
  const std::filesystem::path folder = options.results / fmt::format("{}-on-{}", result.name, result.platform.name);
  prepare_folder(folder);

  simulate(file, options.command, result);
  if (result.predicted) fmt::print(stderr, "\n{}", summary(result, *result.predicted));
  if (!options.output.empty()) {
    replace_file(options.output,
                 to_object(result, options.command).dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  }
  if (!result.predicted) return result.exit_status;
  replace_file(folder / "results.csv", to_csv(std::vector<Record>{result.record()}));
  replace_file(folder / "calls.csv", to_csv(result.call_records()));
  replace_file(folder / "nodes.csv", to_csv(result.node_records()));
  replace_file(folder / "sockets.csv", to_csv(result.socket_records()));
  replace_file(folder / ResultFolder::report_name, program_report(result, *result.predicted));
  fmt::print(stderr, "Wrote {}/{}, and the tables beside it\n", printable(folder.string()), ResultFolder::report_name);
  return result.exit_status;
}

}  // namespace joulecast
