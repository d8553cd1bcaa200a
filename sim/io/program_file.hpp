// The file of a user's program, before it is started.
#pragma once

#include <filesystem>
#include <string>

namespace joulecast {

struct ProgramFile {
  std::filesystem::path path;
  bool is_executable;  // else a shared object, as smpicc builds
};

/// Looks where mpirun does: on PATH, then in this folder. Throws InputError unless ranks can have copies of it.
ProgramFile find_program(const std::string& name);

}  // namespace joulecast
