// joulecast platforms
#include <fmt/core.h>

#include "apps/commands.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/table.hpp"
#include "sim/io/values.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

void list_bundled() {
  std::vector<std::vector<std::string>> lines = {
      {"name", "nodes", "cores", "GPUs", "measured", "published", "assumed", ""}};
  for (const std::string& name : bundled_platforms()) {
    const Platform platform = read_platform(find_platform(name));
    auto& line = lines.emplace_back(std::vector{name, std::to_string(platform.nodes),
                                                fmt::format("{} x {}", platform.node.sockets, platform.socket.cores),
                                                std::to_string(platform.gpu.per_node)});
    for (const Standing standing : {Standing::measured, Standing::published, Standing::assumed}) {
      line.push_back(std::to_string(count_values(platform, standing)));
    }
    line.push_back(platform.description);
  }
  fmt::print("{}\n\"joulecast platforms NAME\" shows each value with its standing.\n", aligned(lines, "<>>>>>><"));
}

void show(const Platform& platform) {
  std::vector<std::vector<std::string>> lines;
  for (const Parameter& parameter : parameters_of(platform)) {
    const Provenance& provenance = platform.provenance.at(parameter.key);
    lines.push_back({parameter.key, format_quantity(parameter.get(platform), parameter.dimension),
                     to_text(provenance.standing), std::string(parameter.help)});
    if (const auto& ends = provenance.interval) {
      lines.push_back({"", "", "",
                       fmt::format("  95 % interval: {} to {}", format_quantity(ends->first, parameter.dimension),
                                   format_quantity(ends->second, parameter.dimension))});
    }
    if (!provenance.source.empty()) lines.push_back({"", "", "", "  (" + provenance.source + ")"});
  }
  fmt::print("{}: {}\n\n{}", platform.name, platform.description, aligned(lines, "<><<"));
  fmt::print("\nResults that differ by less than its model_error of {:.2g} %{} tie.\n",
             100 * platform.model_error.value_or(Platform::assumed_model_error),
             platform.model_error ? "" : " (the default)");
}

}  // namespace

int show_platforms(const std::string& name) {
  if (name.empty()) {
    list_bundled();
  } else {
    show(read_platform(find_platform(name)));
  }
  return 0;
}

}  // namespace joulecast
