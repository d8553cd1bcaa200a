// Private copies of a loaded shared library, one for each simulated rank.
//
// BLACS keeps its state in globals, so ranks in one process cannot share ScaLAPACK. SMPI's remedy writes the whole file
// again for each rank: 7.6 GB and a minute at 1,296 ranks. A copy made here maps the same code once more, and has only
// the library's data to itself. The library must have no thread-local data and no constructors that keep pointers.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulecast {

class LibraryImage {
 public:
  /// Gives the address that the copies use for an imported symbol, or null to keep the loader's choice.
  using Binder = std::function<void*(std::string_view symbol)>;

  /// Of the library that contains `address`. It must be loaded with RTLD_NOW, and nothing in it may have run.
  LibraryImage(void* address, const Binder& bind);

  /// Maps a copy, which lasts as long as the process, and returns how far it lies from the original.
  [[nodiscard]] std::ptrdiff_t copy() const;

 private:
  /// A pointer in the library's data that a copy must change.
  struct Patch {
    std::uintptr_t offset;
    std::uintptr_t target;
    bool internal;  // the target moves with the copy
  };

  void collect_patches(std::span<const ElfW(Rela)> relocations, const ElfW(Sym) * symbols, const char* names,
                       const Binder& bind);

  std::string file_;
  std::byte* base_ = nullptr;
  std::size_t size_ = 0;
  std::vector<ElfW(Phdr)> segments_;
  std::vector<Patch> patches_;
};

}  // namespace joulecast
