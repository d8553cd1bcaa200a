#include "sim/engine/loaded_object.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>

extern "C" void* __tls_get_addr(const void* module_and_offset);  // NOLINT(*-identifier*): the ABI's

namespace joulecast {

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers
template <class Item>
const Item* LoadedObject::table(Elf64_Sxword tag) const {
  return reinterpret_cast<const Item*>(base_ + entry(tag));
}

LoadedObject::LoadedObject(void* handle) : handle_(handle) {
  const link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  file_ = *map->l_name != '\0' ? map->l_name : std::filesystem::read_symlink("/proc/self/exe");
  base_ = map->l_addr;
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(base_);
  segments_ = {reinterpret_cast<const Elf64_Phdr*>(base_ + header->e_phoff), header->e_phnum};
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD) size_ = std::max<std::size_t>(size_, segment.p_vaddr + segment.p_memsz);
  }
  for (const Elf64_Dyn* each = map->l_ld; each->d_tag != DT_NULL; ++each) {
    // glibc has turned some entries into addresses.
    dynamic_[each->d_tag] = each->d_un.d_val - (holds(each->d_un.d_val) ? base_ : 0);
  }
  for (const Elf64_Dyn* each = map->l_ld; each->d_tag != DT_NULL; ++each) {
    if (each->d_tag == DT_NEEDED) needed_.emplace_back(table<char>(DT_STRTAB) + each->d_un.d_val);
  }
}
// NOLINTEND(performance-no-int-to-ptr)

bool LoadedObject::needs(std::string_view prefix) const {
  return std::ranges::any_of(needed_, [&](std::string_view name) { return name.starts_with(prefix); });
}

std::uintptr_t LoadedObject::entry(Elf64_Sxword tag) const { return dynamic_.contains(tag) ? dynamic_.at(tag) : 0; }

std::vector<Elf64_Rela> LoadedObject::relocations() const {
  std::vector<Elf64_Rela> all;
  for (const auto& [start, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)})
    all.append_range(std::span(table<Elf64_Rela>(start), entry(size) / sizeof(Elf64_Rela)));
  // An even item is the offset of a word. An odd one has a bit for each of the next 63 words.
  Elf64_Addr next = 0;
  for (const Elf64_Relr item : std::span(table<Elf64_Relr>(DT_RELR), entry(DT_RELRSZ) / sizeof(Elf64_Relr))) {
    const bool is_offset = item % 2 == 0;
    if (is_offset) next = item;
    for (unsigned bit = 1; bit < (is_offset ? 2 : 64); ++bit, next += sizeof next) {
      if (is_offset || (item >> bit) % 2 == 1) all.push_back({next, packed, 0});
    }
  }
  return all;
}

const Elf64_Sym& LoadedObject::symbol_of(const Elf64_Rela& relocation) const {
  return table<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
}

const char* LoadedObject::name_of(const Elf64_Rela& relocation) const {
  return table<char>(DT_STRTAB) + symbol_of(relocation).st_name;
}

std::span<std::byte> LoadedObject::thread_locals() const {
  const auto segment = std::ranges::find(segments_, PT_TLS, &Elf64_Phdr::p_type);
  if (segment == segments_.end()) return {};
  std::array<std::size_t, 2> module_and_offset{};
  dlinfo(handle_, RTLD_DI_TLS_MODID, module_and_offset.data());
  return {static_cast<std::byte*>(__tls_get_addr(module_and_offset.data())), segment->p_memsz};
}

}  // namespace joulecast
