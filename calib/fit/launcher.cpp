#include "calib/fit/launcher.hpp"

#include <fmt/format.h>

#include <regex>
#include <utility>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/sweep/process_pool.hpp"

namespace joulecast {

Launcher::Launcher(std::string command) : command_(std::move(command)) {
  std::smatch name;
  if (!std::regex_search(command_, name, std::regex(R"((?:^|[\s/])(srun|mpirun|mpiexec)(?:\.\w+)?(?:\s|$))"))) {
    throw InputError("--launcher", fmt::format("{} calls neither srun nor mpirun; write it like 'srun -p debug'",
                                               in_quotes(command_)));
  }
  is_srun_ = name[1] == "srun";
}

std::string Launcher::run(int ranks, int ranks_per_node, std::vector<std::string> program,
                          const std::function<void()>& tick) const {
  // RAPL is often for root only, and Open MPI asks whether root is meant.
  std::vector<std::string> command = {"env",
                                      "OMPI_ALLOW_RUN_AS_ROOT=1",
                                      "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                      "sh",
                                      "-c",
                                      "exec env " + command_ + " \"$@\"",
                                      "sh"};
  const std::size_t first_option = command.size();
  if (is_srun_) {
    command.insert(command.end(),
                   {fmt::format("--nodes={}", (ranks - 1) / ranks_per_node + 1), fmt::format("--ntasks={}", ranks),
                    fmt::format("--distribution=plane={}", ranks_per_node), "--cpu-bind=none"});
  } else {
    command.insert(command.end(), {"-np", std::to_string(ranks), "--map-by", fmt::format("ppr:{}:node", ranks_per_node),
                                   "--bind-to", "none"});
  }
  program.front() = program_folder() / program.front();
  command.append_range(program);
  const ProcessPool::Exit exit = run_to_end(command, "", tick);
  if (exit.status == 0 && exit.signal == 0) return exit.output;
  const bool may_lack_pmix = is_srun_ && exit.errors.contains("MPI_Init");
  throw std::runtime_error(fmt::format("this failed:\n  {} {}\n{}{}", command_,
                                       fmt::join(std::span(command).subspan(first_option), " "), exit.errors,
                                       may_lack_pmix ? "The launcher may need the option --mpi=pmix." : ""));
}

}  // namespace joulecast
