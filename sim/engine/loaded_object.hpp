// An executable or a shared library that the system's loader has put into this process.
#pragma once

#include <link.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulecast {

class LoadedObject {
 public:
  /// `handle` is from dlopen. The object must be position-independent.
  explicit LoadedObject(void* handle);

  [[nodiscard]] void* handle() const { return handle_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] std::uintptr_t base() const { return base_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool holds(std::uintptr_t address) const { return address - base_ < size_; }
  [[nodiscard]] std::span<const Elf64_Phdr> segments() const { return segments_; }

  /// The names of the libraries that it was linked to.
  [[nodiscard]] const std::vector<std::string_view>& needed() const { return needed_; }
  [[nodiscard]] bool needs(std::string_view prefix) const;

  /// The type given to a relocation that adds the base to what the file has, and was stored packed.
  static constexpr Elf64_Xword packed = R_X86_64_NUM;

  [[nodiscard]] std::vector<Elf64_Rela> relocations() const;
  [[nodiscard]] const Elf64_Sym& symbol_of(const Elf64_Rela& relocation) const;
  [[nodiscard]] const char* name_of(const Elf64_Rela& relocation) const;

  /// An entry of the dynamic section, as the file has it; 0 if there is none.
  [[nodiscard]] std::uintptr_t entry(Elf64_Sxword tag) const;

  /// The calling thread's thread-local variables of this object.
  [[nodiscard]] std::span<std::byte> thread_locals() const;

 private:
  template <class Item>
  [[nodiscard]] const Item* table(Elf64_Sxword tag) const;

  void* handle_;
  std::string file_;
  std::uintptr_t base_;
  std::size_t size_ = 0;
  std::span<const Elf64_Phdr> segments_;
  std::map<Elf64_Sxword, std::uintptr_t> dynamic_;
  std::vector<std::string_view> needed_;
};

}  // namespace joulecast
