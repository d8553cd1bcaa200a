#include "sim/io/program_file.hpp"

#include <elf.h>
#include <unistd.h>

#include <cstdlib>
#include <ranges>
#include <string_view>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

fs::path search(const std::string& name) {
  if (name.contains('/')) return name;
  const char* const folders = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(folders != nullptr ? folders : ""), ':')) {
    const fs::path candidate = fs::path(folder.empty() ? "." : std::string_view(folder)) / name;
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return fs::path(".") / name;
}

template <class Header>
bool read_at(std::ifstream& file, std::size_t offset, Header& header) {
  return !file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&header), sizeof header).fail();
}

}  // namespace

ProgramFile find_program(const std::string& name) {
  const fs::path path = search(name);
  const auto refusal = [&](std::string_view cause) { return InputError(printable(name), cause); };
  std::error_code ignored;
  if (!fs::exists(path, ignored)) throw refusal(name.contains('/') ? "does not exist" : "is neither on PATH nor here");
  if (!fs::is_regular_file(path)) throw refusal("is not a plain file");
  std::ifstream file = open_input(path);
  Elf64_Ehdr header{};
  const bool is_whole = read_at(file, 0, header);
  const std::string_view start(reinterpret_cast<const char*>(&header), SELFMAG);
  if (start.starts_with("#!")) throw refusal("is a script; name the MPI program that it starts");
  if (!is_whole || start != ELFMAG || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
    throw refusal("is not a compiled and linked program");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) throw refusal("is not for x86-64");
  bool has_loader = false;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    if (!read_at(file, header.e_phoff + i * sizeof segment, segment) ||
        segment.p_offset + segment.p_filesz > fs::file_size(path))
      throw refusal("is cut short; build or copy it again");
    has_loader = has_loader || segment.p_type == PT_INTERP;
  }
  if (header.e_type == ET_EXEC) {
    throw refusal(has_loader ? "is not position-independent, so ranks cannot have copies; build it with -fPIE -pie"
                             : "is linked statically, so its MPI cannot be replaced; link it without -static");
  }
  // The system would ignore LD_PRELOAD, and run it for real.
  if ((fs::status(path).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) != fs::perms::none)
    throw refusal("has the set-user-ID or set-group-ID bit; run a copy without it");
  return {path, has_loader};
}

}  // namespace joulecast
