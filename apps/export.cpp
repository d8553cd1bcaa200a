// joulecast export
#include <fmt/format.h>

#include "apps/commands.hpp"
#include "kernels/kernel_list.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/smpi_files.hpp"
#include "sim/io/table.hpp"
#include "sim/model/feasibility.hpp"

namespace joulecast {

int export_platform(const ExportOptions& options) {
  const Platform platform = read_platform(find_platform(options.platform));
  const Placement placement = options.placement.empty() ? full_placement(platform) : options.placement;
  if (const auto reason = infeasibility(platform, {{}, options.ranks, placement, {}})) throw InputError(*reason);
  const Grid grid = squarest_grid(options.ranks);
  const std::string default_kernel = grid.rows == grid.columns ? "ime" : "pdgesv";

  const auto folder = std::filesystem::absolute(options.output).lexically_normal();
  // smpirun is a shell script that splits its arguments again.
  if (folder.string().find_first_of(" \t\n*?[") != std::string::npos) {
    throw InputError(printable(folder.string()),
                     "smpirun cannot read from a path with spaces or wildcards; choose another -o");
  }
  prepare_folder(folder);
  replace_file(folder / "platform.xml", platform_xml(platform, placement, options.ranks));
  replace_file(folder / "hostfile", hostfile(Layout(options.ranks, placement)));

  std::vector<std::string> command = simgrid_options();
  command.insert(command.begin(), {"smpirun", "-np", std::to_string(options.ranks), "-platform",
                                   folder / "platform.xml", "-hostfile", folder / "hostfile", "-no-privatize"});
  command.insert(
      command.end(),
      {program_folder() / "joulecast-kernel-smpi", options.kernel.empty() ? default_kernel : options.kernel, "--n",
       std::to_string(
           options.n.value_or(!options.kernel.empty() && kernel_named(options.kernel).is_sparse() ? 64 : 2048))});
  fmt::print(stderr, "Wrote platform.xml and hostfile to {}. Run:\n", printable(folder.string()));
  fmt::print("{}\n", shell_line(command));
  return 0;
}

}  // namespace joulecast
