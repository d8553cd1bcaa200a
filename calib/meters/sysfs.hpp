// The kernel's small text files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "calib/meters/meter.hpp"

namespace joulecast {

/// "/sys", or the folder that JOULECAST_SYSFS names.
std::filesystem::path sysfs();

/// The first line. Throws std::system_error.
std::string read_line(const std::filesystem::path& file);

/// None where the file cannot be read or holds something else.
std::optional<std::uint64_t> read_count(const std::filesystem::path& file);

/// Empty where the file cannot be read.
std::string word_in(const std::filesystem::path& file);

/// The socket in the name of a top RAPL zone, "package-N" or "package-N-die-M"; none for others, such as "psys".
std::optional<int> socket_of_zone(std::string_view name);

}  // namespace joulecast
