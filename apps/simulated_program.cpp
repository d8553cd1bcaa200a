#include "apps/simulated_program.hpp"

#include <dlfcn.h>

#include "sim/engine/program/program_job.hpp"
#include "sim/io/input_error.hpp"

using joulecast::LoadedProgram;

void joulecast_executable_main(void* main, int argc, char** argv) {
  joulecast::simulate_program([&] { return LoadedProgram{dlopen(nullptr, RTLD_NOW), main}; }, {argv, argv + argc});
}

void joulecast_smpi_program_main(const char* file, int argc, char** argv) {
  const auto load = [&] {
    using joulecast::InputError, joulecast::printable;
    void* const handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) throw InputError(printable(file), "cannot be loaded: " + printable(dlerror()));
    if (dlsym(handle, "user_main_") != nullptr)
      throw InputError(printable(file), "was built with smpif90 or smpiff; build it with mpifort");
    void* const main = dlsym(handle, "main");
    if (main == nullptr) throw InputError(printable(file), "is a library without a main function");
    return LoadedProgram{handle, main};
  };
  joulecast::simulate_program(load, {argv, argv + argc});
}

long joulecast_distance(const void* address) {
  joulecast::ProgramJob* const job = joulecast::ProgramJob::current();
  if (job == nullptr) return 0;
  const auto distance = [word = joulecast::bridge::word_of(address)](const joulecast::ProgramRank& rank) {
    return static_cast<long>(word - rank.copy().original(word));
  };
  if (const auto* const rank = joulecast::ProgramRank::running()) return distance(*rank);
  for (const joulecast::ProgramRank& rank : job->ranks()) {
    if (distance(rank) != 0) return distance(rank);
  }
  return 0;
}
