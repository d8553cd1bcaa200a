// Reading and writing whole files.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace joulecast {

/// Throws InputError with the system's reason.
std::ifstream open_input(const std::filesystem::path& path);

/// Creates the folder, and throws InputError unless files can be written in it.
void prepare_folder(const std::filesystem::path& folder);

/// Replaces the file in one step: after a failure, such as a full disk, it is as it was.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Adds to the file. After a failure it is as it was.
void append_file(const std::filesystem::path& path, std::string_view content);

/// The folder that holds the running program.
std::filesystem::path program_folder();

}  // namespace joulecast
