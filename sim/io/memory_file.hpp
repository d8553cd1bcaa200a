#pragma once

#include <string>
#include <string_view>

namespace joulecast {

/// A file that exists in memory only. Throws std::system_error.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {});
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string content() const;

 private:
  int descriptor_;
};

/// A path by which a child opens what this process has open.
std::string path_for_child(int descriptor);

}  // namespace joulecast
