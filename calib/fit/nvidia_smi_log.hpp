// What "nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -lms 100" prints, as input to a fit.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/io/runs_file.hpp"

namespace joulecast {

bool is_nvidia_smi_log(std::string_view text);

/// Gives a GPU energy to each run that lies within the log and has none. If the log shows idle GPUs, adds that as
/// a run. Stamps are in this computer's time zone. Throws InputError, also if the log tells neither.
void add_nvidia_smi_log(const std::string& name, std::string_view text, std::vector<MeasuredRun>& runs,
                        const Remark& remark);

}  // namespace joulecast
