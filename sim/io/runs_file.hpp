// Runs files; docs/runs.md describes them. Everything here throws InputError.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/measured_run.hpp"

namespace joulecast {

inline constexpr int runs_file_megabytes = 20;

/// Takes a line about how a file was understood, for the user to check. May be empty.
using Remark = std::function<void(const std::string&)>;

/// `name` is the file's, for messages.
std::vector<MeasuredRun> parse_runs(const std::string& name, std::string_view text, const Remark& remark = {});

/// With a header.
std::string runs_text(std::span<const MeasuredRun> runs);

/// Complains now if append_runs() would.
void check_appendable(const std::filesystem::path& file);

/// Creates the file if need be, and otherwise follows its columns. Several programs may do this at once.
void append_runs(const std::filesystem::path& file, std::span<const MeasuredRun> runs);

/// The word for an activity that is no kernel and no other program.
std::string to_text(Activity activity);

}  // namespace joulecast
