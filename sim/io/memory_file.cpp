#include "sim/io/memory_file.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace joulecast {
namespace {

template <class Result>
Result checked(Result result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

}  // namespace

MemoryFile::MemoryFile(std::string_view content)
    : descriptor_(checked(memfd_create("joulecast", MFD_CLOEXEC), "cannot open a file for a worker; lower --jobs")) {
  checked(pwrite(descriptor_, content.data(), content.size(), 0), "cannot write a worker's input");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::content() const {
  std::string text(checked(lseek(descriptor_, 0, SEEK_END), "cannot read a worker's output"), '\0');
  text.resize(checked(pread(descriptor_, text.data(), text.size(), 0), "cannot read a worker's output"));
  return text;
}

std::string path_for_child(int descriptor) {
  return fmt::format("/proc/{}/fd/{}", std::filesystem::read_symlink("/proc/self").string(), descriptor);
}

}  // namespace joulecast
