// The entries into libjoulecast-smpi for "joulecast run".
#pragma once

/// Simulates the executable of this process, whose main function is `main`, and ends the process.
extern "C" [[noreturn]] void joulecast_executable_main(void* main, int argc, char** argv);

/// Likewise for the program built with smpicc that is in `file`.
extern "C" [[noreturn]] void joulecast_smpi_program_main(const char* file, int argc, char** argv);

/// How far an address in a rank's copy of the program lies from the original; 0 for any other address.
extern "C" long joulecast_distance(const void* address);
