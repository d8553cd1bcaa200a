#include "calib/meters/sysfs.hpp"

#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace joulecast {

std::filesystem::path sysfs() {
  const char* const folder = std::getenv("JOULECAST_SYSFS");
  return folder != nullptr && *folder != 0 ? folder : "/sys";
}

std::string read_line(const std::filesystem::path& file) {
  errno = ENODATA;
  std::ifstream stream(file);
  std::string line;
  if (!std::getline(stream, line)) throw std::system_error(errno, std::generic_category(), file.string());
  return line;
}

std::optional<std::uint64_t> read_count(const std::filesystem::path& file) {
  std::uint64_t count = 0;
  return std::ifstream(file) >> count ? std::optional(count) : std::nullopt;
}

std::string word_in(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

std::optional<int> socket_of_zone(std::string_view name) {
  constexpr std::string_view prefix = "package-";
  int socket = 0;
  if (!name.starts_with(prefix) ||
      std::from_chars(name.begin() + prefix.size(), name.end(), socket).ec != std::errc()) {
    return std::nullopt;
  }
  return socket;
}

}  // namespace joulecast
