#include "calib/fit/measurement_files.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <map>

#include "calib/fit/nvidia_smi_log.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/model/messages.hpp"

namespace joulecast {

std::vector<std::string> lines_of(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string> lines;
  boost::split(lines, boost::replace_all_copy(std::string(text), "\r\n", "\n"),
               [](char c) { return c == '\n' || c == '\r'; });
  return lines;
}

namespace {

/// The text of an nvidia-smi log is put into `logs` instead.
std::vector<MeasuredRun> read_one(const std::string& argument, const Remark& remark,
                                  std::map<std::string, std::string>& logs) {
  static const std::map<std::string, Placement> links = {
      {"within_socket=", {2}}, {"between_sockets=", {1, 1}}, {"network=", {1}}};
  for (const auto& [prefix, placement] : links) {
    if (!argument.starts_with(prefix)) continue;
    const std::string file = argument.substr(prefix.size());
    return parse_ping_pong_log(file, read_text(file, runs_file_megabytes), placement);
  }
  const std::string text = read_text(argument, runs_file_megabytes);
  if (is_nvidia_smi_log(text)) {
    logs[argument] = text;
    return {};
  }
  if (boost::icontains(text, "Runtime (RDTSC)")) return parse_likwid(argument, text);
  if (boost::icontains(text, "# OSU MPI") || boost::icontains(text, "#repetitions")) {
    std::vector<MeasuredRun> runs = parse_ping_pong_log(argument, text, std::nullopt);
    if (remark) {
      remark(fmt::format("{}: a ping-pong, taken to be on the link {}; write LINK=FILE to choose another",
                         printable(argument), link_name(runs.front().configuration.placement)));
    }
    return runs;
  }
  std::vector<MeasuredRun> runs = parse_runs(argument, text, remark);
  if (runs.empty()) throw InputError(argument, "has a header and no runs");
  return runs;
}

}  // namespace

std::vector<MeasuredRun> read_measurements(const std::vector<std::string>& arguments, const Remark& remark) {
  std::vector<MeasuredRun> runs;
  std::map<std::string, std::string> logs;
  for (const std::string& argument : arguments) runs.append_range(read_one(argument, remark, logs));
  for (const auto& [name, text] : logs) add_nvidia_smi_log(name, text, runs, remark);
  return runs;
}

}  // namespace joulecast
