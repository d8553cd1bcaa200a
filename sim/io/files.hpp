// Reading and writing whole files.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

namespace joulecast {

/// Throws InputError with the system's reason.
std::ifstream open_input(const std::filesystem::path& path);

/// The whole file. Throws InputError, also if it has more than so many megabytes.
std::string read_text(const std::filesystem::path& path, int most_megabytes);

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Calls `visit` with the number and the text of each line, however lines end.
void for_each_line(std::string_view text, const std::function<void(long, std::string_view)>& visit);

/// Creates the folder, and throws InputError unless files can be written in it.
void prepare_folder(const std::filesystem::path& folder);

/// Likewise for the folder of a file that is to be written.
void prepare_file(const std::filesystem::path& file);

/// The next content of a file, which stays as it was until `commit`. Throws std::system_error.
class Draft {
 public:
  explicit Draft(std::filesystem::path path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  void add(std::string_view content);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

/// Replaces the file in one step: after a failure, such as a full disk, it is as it was.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Adds to the file. After a failure it is as it was.
void append_file(const std::filesystem::path& path, std::string_view content);

/// The folder that holds the running program.
std::filesystem::path program_folder();

}  // namespace joulecast
