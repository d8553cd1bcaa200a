// joulecast-worker: simulates one configuration for "joulecast simulate", or with "program FILE ARGUMENT..." a program
// built with smpicc for "joulecast run".
#include <string_view>

#include "apps/simulated_kernel.hpp"
#include "apps/simulated_program.hpp"

int main(int argc, char** argv) {
  if (argc > 3 && argv[1] == std::string_view("program")) joulecast_smpi_program_main(argv[2], argc - 3, argv + 3);
  return joulecast_worker_main(argc, argv);
}
