#include "sim/io/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

std::error_code append(const fs::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::app | std::ios::binary);
  file << content;
  file.close();
  return {file ? 0 : errno, std::generic_category()};
}

}  // namespace

std::ifstream open_input(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw InputError(path.string(), "is a folder, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path.string(), fmt::format("cannot be read: {}", std::strerror(errno)));
  return file;
}

std::string read_text(const fs::path& path, int most_megabytes) {
  std::ifstream file = open_input(path);
  std::string text;
  const auto check = [&](std::uintmax_t size) {
    if (size <= most_megabytes * 1'000'000UL) return;
    throw InputError(path.string(), fmt::format("is over the limit of {} MB for such a file", most_megabytes));
  };
  if (fs::is_regular_file(path)) {  // a pipe has no size
    check(fs::file_size(path));
    text.reserve(fs::file_size(path));
  }
  for (std::array<char, 65536> piece{}; file.read(piece.data(), piece.size()).gcount() > 0;) {
    text.append(piece.data(), file.gcount());
    check(text.size());
  }
  return text;
}

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError(folder.string(), fmt::format("cannot write here: {}; choose another place", error.message()));
}

void prepare_file(const fs::path& file) {
  std::error_code ignored;
  if (fs::exists(file, ignored) && (!fs::is_regular_file(file, ignored) || access(file.c_str(), W_OK) != 0)) {
    throw InputError(file.string(), "is not a plain file that you may write; choose another name");
  }
  prepare_folder(file.has_parent_path() ? file.parent_path() : ".");
}

void for_each_line(std::string_view text, const std::function<void(long, std::string_view)>& visit) {
  text = without_byte_order_mark(text);
  const char ending = !text.contains('\n') ? '\r' : '\n';
  for (long number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find(ending));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    visit(number, line);
  }
}

Draft::Draft(fs::path path) : path_(std::move(path)), draft_(fmt::format("{}.{}.part", path_.string(), getpid())) {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

Draft::~Draft() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void Draft::add(std::string_view content) {
  if (const auto error = append(draft_, content)) throw std::system_error(error, "cannot write " + path_.string());
}

void Draft::commit() {
  std::error_code error;
  fs::rename(draft_, path_, error);
  if (error) throw std::system_error(error, "cannot write " + path_.string());
}

void replace_file(const fs::path& path, std::string_view content) {
  Draft draft(path);
  draft.add(content);
  draft.commit();
}

void append_file(const fs::path& path, std::string_view content) {
  const auto size = fs::file_size(path);
  if (const std::error_code error = append(path, content)) {
    std::error_code ignored;
    fs::resize_file(path, size, ignored);
    throw std::system_error(error, "cannot write " + path.string());
  }
}

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace joulecast
