// Reading and writing whole files.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace joulecast {

/// Throws InputError with the system's reason.
std::ifstream open_input(const std::filesystem::path& path);

/// The whole file. Throws InputError, also if it has more than so many megabytes.
std::string read_text(const std::filesystem::path& path, int most_megabytes);

/// Creates the folder, and throws InputError unless files can be written in it.
void prepare_folder(const std::filesystem::path& folder);

/// Likewise for the folder of a file that is to be written.
void prepare_file(const std::filesystem::path& file);

/// Replaces the file in one step: after a failure, such as a full disk, it is as it was.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Adds to the file. After a failure it is as it was.
void append_file(const std::filesystem::path& path, std::string_view content);

/// The folder that holds the running program.
std::filesystem::path program_folder();

}  // namespace joulecast
