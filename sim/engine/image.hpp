// Private copies of loaded objects, one for each simulated rank.
//
// Ranks in one process cannot share a program's globals, nor those of BLACS. SMPI's remedy writes the files again for
// each rank: 7.6 GB and a minute for ScaLAPACK on 1,296 ranks. A copy made here maps the same file once more, and takes
// over the loader's work on the original, so only the data that a rank changes takes memory.
#pragma once

#include <functional>

#include "sim/engine/loaded_object.hpp"

namespace joulecast {

class Image {
 public:
  /// Gives the address that the copies use for a symbol from outside them, or null to keep the `resolved` one.
  using Binder = std::function<void*(const LoadedObject& importer, std::string_view symbol, void* resolved)>;

  /// The objects' symbols must all have been resolved. An object comes after those that it needs.
  Image(std::vector<LoadedObject> objects, const Binder& bind);

  [[nodiscard]] std::span<const LoadedObject> objects() const { return objects_; }

  /// It lasts as long as the process, and none of its constructors has run.
  class Copy {
   public:
    /// Throws std::system_error.
    explicit Copy(const Image& image);

    /// From an address in an original to the same in this copy, and back. Any other address stays.
    [[nodiscard]] std::uintptr_t moved(std::uintptr_t address) const;
    [[nodiscard]] std::uintptr_t original(std::uintptr_t address) const;

    /// Code is in memory only once, but counts toward the resident size for each copy that has run it. This resets
    /// that.
    void forget_code() const;

   private:
    void map(std::size_t object) const;

    const Image& image_;
    std::uintptr_t base_;
  };

 private:
  /// Offsets count through a copy of all objects.
  struct Patch {
    std::size_t offset;
    std::uintptr_t value;
    bool is_offset;
  };
  /// A library's variable that the linker has moved into the executable.
  struct Transfer {
    std::size_t offset;
    std::uintptr_t source;
    std::size_t size;
    bool is_copied;  // the source
  };

  void note(std::size_t object, const Elf64_Rela& relocation, const Binder& bind);
  [[nodiscard]] const LoadedObject* holder(std::uintptr_t address) const;
  [[nodiscard]] std::size_t offset_of(const LoadedObject& object, std::uintptr_t address) const;

  std::vector<LoadedObject> objects_;
  std::vector<std::size_t> starts_{0};  // of each object, and the end
  std::vector<Patch> patches_;
  std::vector<std::pair<std::size_t, std::size_t>> packed_;  // an offset, and the start of its object
  std::vector<Transfer> transfers_;
};

}  // namespace joulecast
