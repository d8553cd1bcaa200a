#include "sim/engine/image.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

#include "sim/engine/bridge/bridge.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

using bridge::as;
using bridge::word_of;

constexpr std::size_t page = 4096;

std::uintptr_t word_at(std::uintptr_t address) {
  std::uintptr_t word = 0;
  std::memcpy(&word, as<const void*>(address), sizeof word);
  return word;
}

std::uintptr_t map_or_throw(std::uintptr_t address, std::size_t size, int protection, int flags, int file,
                            std::size_t offset) {
  void* mapped =
      mmap(as<void*>(address), size, protection, MAP_PRIVATE | MAP_NORESERVE | flags, file, static_cast<off_t>(offset));
  if (mapped == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot map a copy of the code for each rank; use fewer, or raise vm.max_map_count");
  }
  return word_of(mapped);
}

}  // namespace

Image::Image(std::vector<LoadedObject> objects, const Binder& bind) : objects_(std::move(objects)) {
  for (const LoadedObject& object : objects_) {
    if ((object.entry(DT_FLAGS) & DF_TEXTREL) != 0)
      throw InputError(printable(object.file()), "has code that is not position-independent; compile it with -fPIC");
    starts_.push_back(starts_.back() + (object.size() + page - 1) / page * page);
  }
  for (std::size_t object = 0; object < objects_.size(); ++object) {
    for (const Elf64_Rela& relocation : objects_[object].relocations()) note(object, relocation, bind);
  }
}

void Image::note(std::size_t object, const Elf64_Rela& relocation, const Binder& bind) {
  const LoadedObject& own = objects_[object];
  const std::size_t offset = starts_[object] + relocation.r_offset;
  const std::uintptr_t slot = own.base() + relocation.r_offset;
  switch (ELF64_R_TYPE(relocation.r_info)) {
    case R_X86_64_NONE: return;
    case LoadedObject::packed: packed_.emplace_back(offset, starts_[object]); return;
    case R_X86_64_RELATIVE: patches_.push_back({offset, starts_[object] + relocation.r_addend, true}); return;
    case R_X86_64_COPY: {
      // That of a library that is copied too must not come with what the original's constructors did to it.
      std::uintptr_t source = 0;
      for (const LoadedObject& library : objects_) {
        const std::uintptr_t found = &library == &own ? 0 : word_of(dlsym(library.handle(), own.name_of(relocation)));
        if (library.holds(found)) source = found;
      }
      const std::size_t size = own.symbol_of(relocation).st_size;
      transfers_.push_back(source != 0 ? Transfer{offset, source, size, true} : Transfer{offset, slot, size, false});
      return;
    }
    case R_X86_64_TLSDESC: patches_.push_back({offset + sizeof slot, word_at(slot + sizeof slot), false}); break;
    default: break;
  }
  std::uintptr_t target = word_at(slot);
  if (holder(target) == nullptr) {
    if (const void* const bound = bind(own, own.name_of(relocation), as<void*>(target))) target = word_of(bound);
  }
  const LoadedObject* const copied = holder(target);
  patches_.push_back({offset, copied != nullptr ? offset_of(*copied, target) : target, copied != nullptr});
}

const LoadedObject* Image::holder(std::uintptr_t address) const {
  const auto found = std::ranges::find_if(objects_, [&](const LoadedObject& each) { return each.holds(address); });
  return found == objects_.end() ? nullptr : &*found;
}

std::size_t Image::offset_of(const LoadedObject& object, std::uintptr_t address) const {
  return starts_[&object - objects_.data()] + (address - object.base());
}

Image::Copy::Copy(const Image& image)
    : image_(image), base_(map_or_throw(0, image.starts_.back(), PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1, 0)) {
  for (std::size_t object = 0; object < image.objects_.size(); ++object) map(object);
  const auto write = [&](std::size_t offset, std::uintptr_t word) {
    std::memcpy(as<void*>(base_ + offset), &word, sizeof word);
  };
  for (const auto& [offset, value, is_offset] : image.patches_) write(offset, value + (is_offset ? base_ : 0));
  for (const auto& [offset, start] : image.packed_) write(offset, word_at(base_ + offset) + base_ + start);
  for (const auto& [offset, source, size, is_copied] : image.transfers_)
    std::memcpy(as<void*>(base_ + offset), as<const void*>(is_copied ? moved(source) : source), size);
}

void Image::Copy::map(std::size_t object) const {
  const LoadedObject& own = image_.objects_[object];
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(own.file().c_str(), "rb"), std::fclose);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + own.file());
  for (const Elf64_Phdr& segment : own.segments()) {
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0) continue;
    const std::uintptr_t start = base_ + image_.starts_[object] + segment.p_vaddr;
    const std::uintptr_t end = start + segment.p_filesz;
    const bool is_data = (segment.p_flags & PF_W) != 0;
    // With one protection for code and constants, the kernel merges them into one of its limited mappings.
    map_or_throw(start - start % page, segment.p_filesz + start % page, PROT_READ | (is_data ? PROT_WRITE : PROT_EXEC),
                 MAP_FIXED, fileno(file.get()), segment.p_offset - start % page);
    if (is_data) std::memset(as<void*>(end), 0, (page - end % page) % page);
  }
}

void Image::Copy::forget_code() const {
  for (const LoadedObject& object : image_.objects_) {
    for (const Elf64_Phdr& segment : object.segments()) {
      const std::uintptr_t start = moved(object.base() + segment.p_vaddr);
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)
        madvise(as<void*>(start - start % page), segment.p_filesz + start % page, MADV_DONTNEED);
    }
  }
}

std::uintptr_t Image::Copy::moved(std::uintptr_t address) const {
  const LoadedObject* const object = image_.holder(address);
  return object == nullptr ? address : base_ + image_.offset_of(*object, address);
}

std::uintptr_t Image::Copy::original(std::uintptr_t address) const {
  const std::size_t offset = address - base_;
  if (offset >= image_.starts_.back()) return address;
  const std::size_t object = std::ranges::upper_bound(image_.starts_, offset) - image_.starts_.begin() - 1;
  return image_.objects_[object].base() + (offset - image_.starts_[object]);
}

}  // namespace joulecast
