// The files that a fit reads; docs/runs.md describes them. Everything here throws InputError.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/runs_file.hpp"

namespace joulecast {

/// Runs files, likwid's output, ping-pong logs and nvidia-smi logs, told apart by what they hold. A ping-pong log may
/// be given as LINK=FILE.
std::vector<MeasuredRun> read_measurements(const std::vector<std::string>& arguments, const Remark& remark = {});

/// The tables of likwid-perfctr or likwid-mpirun, drawn or as CSV. Each table of metrics is a counted run.
std::vector<MeasuredRun> parse_likwid(const std::string& name, std::string_view text);

/// osu_latency, or IMB's PingPong. Without a placement of the two ranks, it is judged from the latency.
std::vector<MeasuredRun> parse_ping_pong_log(const std::string& name, std::string_view text,
                                             const std::optional<Placement>& placement);

/// Lines end in LF, CRLF or CR.
std::vector<std::string> lines_of(std::string_view text);

}  // namespace joulecast
