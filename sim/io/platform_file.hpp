// Platform files; docs/platforms.md describes them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/model/platform.hpp"

namespace joulecast {

/// The names of the platforms that come with the program, sorted.
std::vector<std::string> bundled_platforms();

/// The file that a bundled name, or a path from `folder`, stands for. Throws InputError, without a place, if none.
std::filesystem::path find_platform(const std::string& name, const std::filesystem::path& folder = {});

Platform read_platform(const std::filesystem::path& file);

/// The text of a file that holds every value, with its standing.
std::string platform_text(const Platform& platform);

}  // namespace joulecast
