#include "sim/engine/library_image.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace joulecast {
namespace {

std::byte* map_or_throw(void* address, std::size_t size, int protection, int flags, int file, std::size_t offset) {
  void* mapped = mmap(address, size, protection, MAP_PRIVATE | flags, file, static_cast<off_t>(offset));
  if (mapped == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map a copy of ScaLAPACK");
  return static_cast<std::byte*>(mapped);
}

}  // namespace

LibraryImage::LibraryImage(void* address, const Binder& bind) {
  Dl_info info{};
  link_map* library = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) {
    throw std::invalid_argument("the address lies in no shared library");
  }
  file_ = info.dli_fname;
  base_ = static_cast<std::byte*>(info.dli_fbase);
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(base_);
  for (const auto& segment : std::span(reinterpret_cast<const ElfW(Phdr)*>(base_ + header->e_phoff), header->e_phnum)) {
    if (segment.p_type == PT_TLS) throw std::runtime_error(file_ + " has thread-local data and cannot be copied");
    if (segment.p_type != PT_LOAD) continue;
    segments_.push_back(segment);
    size_ = std::max<std::size_t>(size_, segment.p_vaddr + segment.p_memsz);
  }

  std::map<ElfW(Sxword), ElfW(Xword)> dynamic;
  for (const ElfW(Dyn)* entry = library->l_ld; entry->d_tag != DT_NULL; ++entry)
    dynamic[entry->d_tag] = entry->d_un.d_val;
  if (dynamic.contains(DT_RELR)) throw std::runtime_error(file_ + " has packed relocations and cannot be copied");
  // glibc has already turned these entries into addresses.
  const auto table = [&](ElfW(Sxword) tag) { return base_ + (dynamic.at(tag) - library->l_addr); };
  for (const auto& [start, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    if (!dynamic.contains(start)) continue;
    collect_patches({reinterpret_cast<const ElfW(Rela)*>(table(start)), dynamic.at(size) / sizeof(ElfW(Rela))},
                    reinterpret_cast<const ElfW(Sym)*>(table(DT_SYMTAB)),
                    reinterpret_cast<const char*>(table(DT_STRTAB)), bind);
  }
}

void LibraryImage::collect_patches(std::span<const ElfW(Rela)> relocations, const ElfW(Sym) * symbols,
                                   const char* names, const Binder& bind) {
  for (const auto& relocation : relocations) {
    std::uintptr_t target = 0;
    std::memcpy(&target, base_ + relocation.r_offset, sizeof target);
    if (const void* bound = bind(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name)) {
      patches_.push_back({relocation.r_offset, reinterpret_cast<std::uintptr_t>(bound), false});
    } else if (target - reinterpret_cast<std::uintptr_t>(base_) < size_) {
      patches_.push_back({relocation.r_offset, target, true});
    }
  }
}

std::ptrdiff_t LibraryImage::copy() const {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(file_.c_str(), "rb"), std::fclose);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + file_);
  std::byte* const base = map_or_throw(nullptr, size_, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (const auto& segment : segments_) {
    if ((segment.p_flags & PF_W) != 0) {
      std::memcpy(base + segment.p_vaddr, base_ + segment.p_vaddr, segment.p_filesz);
      continue;
    }
    // With one protection for code and constants, the kernel merges them into one of its limited mappings.
    const std::size_t into_page = segment.p_vaddr % sysconf(_SC_PAGESIZE);
    map_or_throw(base + segment.p_vaddr - into_page, segment.p_filesz + into_page, PROT_READ | PROT_EXEC, MAP_FIXED,
                 fileno(file.get()), segment.p_offset - into_page);
  }
  const std::ptrdiff_t distance = base - base_;
  for (const Patch& patch : patches_) {
    const std::uintptr_t target = patch.target + (patch.internal ? distance : 0);
    std::memcpy(base + patch.offset, &target, sizeof target);
  }
  return distance;
}

}  // namespace joulecast
