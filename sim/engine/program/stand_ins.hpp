// What a rank calls in place of the functions of the C library that tell the time, end the process, or keep state.
// On any other thread of the program they do as the originals do.
#pragma once

#include <array>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace joulecast {

/// A rank's own.
struct LibraryState {
  LibraryState() { initstate_r(1, random_table.data(), random_table.size(), &random); }
  LibraryState(const LibraryState&) = delete;
  LibraryState& operator=(const LibraryState&) = delete;
  ~LibraryState() = default;

  alignas(int) std::array<char, 128> random_table{};
  random_data random{};
  drand48_data rand48{};
  char* token = nullptr;
  int process_id = 0;
  bool has_input = false;              // of its own
  std::vector<const void*> specifics;  // for the keys that it has created
};

/// Null if the symbol has none.
void* stand_in(std::string_view symbol);

/// Those that tell the time or let it pass.
void* clock_stand_in(std::string_view symbol);

}  // namespace joulecast
