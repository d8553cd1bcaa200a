#include "sim/engine/program/process_state.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <algorithm>
#include <cstdio>
#include <istream>
#include <tuple>
#include <utility>

#include "sim/engine/bridge/bridge.hpp"

namespace joulecast {
namespace {

/// That of the shared C++ library. This one has its own.
constexpr const char* standard_input = "_ZSt3cin";

template <class Value>
std::span<std::byte> bytes_of(Value& variable) {
  return std::as_writable_bytes(std::span(&variable, 1));
}

void flush_streams() {
  std::fflush(stdout);
  std::fflush(stderr);
}

}  // namespace

class ProcessState::Files {
 public:
  Files() : directory_(open(".", O_PATH | O_CLOEXEC)) {
    for (int stream = 0; stream < 3; ++stream) streams_[stream] = fcntl(stream, F_DUPFD_CLOEXEC, 3);
  }
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  ~Files() {
    for (const int each : streams_) close(each);
    close(directory_);
  }

  void install() const {
    flush_streams();
    for (int stream = 0; stream < 3; ++stream) dup2(streams_[stream], stream);
    std::ignore = fchdir(directory_);
  }

 private:
  std::array<int, 3> streams_{};
  int directory_;
};

ProcessState* ProcessState::holder = nullptr;
std::shared_ptr<const ProcessState::Files> ProcessState::first_files, ProcessState::installed_files;

ProcessState::ProcessState(const Image& image, const Image::Copy& copy) {
  // The exceptions that are being handled: a pointer and a count.
  static auto* const exceptions = reinterpret_cast<std::byte* (*)()>(dlsym(RTLD_DEFAULT, "__cxa_get_globals"))();
  for (const std::span<std::byte> live : {std::span(exceptions, 2 * sizeof(void*)), bytes_of(stdin), bytes_of(optarg),
                                          bytes_of(optind), bytes_of(opterr), bytes_of(optopt)})
    of_libraries_.push_back({live, {live.begin(), live.end()}});
  if (std::ranges::any_of(image.objects(), [](const LoadedObject& each) { return each.needs("libstdc++"); })) {
    for (const auto& [symbol, size] : {std::pair(standard_input, sizeof(std::istream)),
                                       {"_ZSt4cout", sizeof(std::ostream)},
                                       {"_ZSt4cerr", sizeof(std::ostream)},
                                       {"_ZSt4clog", sizeof(std::ostream)}}) {
      const std::span live(static_cast<std::byte*>(dlsym(RTLD_DEFAULT, symbol)), size);
      of_libraries_.push_back({live, {live.begin(), live.end()}});
    }
  }
  for (const LoadedObject& object : image.objects()) {
    const std::span<std::byte> live = object.thread_locals();
    if (live.empty()) continue;
    const Elf64_Phdr& first = *std::ranges::find(object.segments(), PT_TLS, &Elf64_Phdr::p_type);
    std::vector<std::byte> values(live.size());
    std::copy_n(bridge::as<const std::byte*>(copy.moved(object.base() + first.p_vaddr)), first.p_filesz,
                values.begin());
    variables_.push_back({live, std::move(values)});
  }
}

void ProcessState::close_input(const Image::Copy& copy) {
  static std::FILE* const nothing = std::fopen("/dev/null", "re");
  stdin = *bridge::as<std::FILE**>(copy.moved(bridge::word_of(&stdin))) = nothing;
  const std::uintptr_t stream = bridge::word_of(dlsym(RTLD_DEFAULT, standard_input));
  const auto is_its_own = [&](const Variable& each) { return bridge::word_of(each.live.data()) == stream; };
  if (std::ranges::any_of(holder->of_libraries_, is_its_own))
    bridge::as<std::istream*>(copy.moved(stream))->setstate(std::ios::eofbit);
}

void ProcessState::save() {
  arithmetic_ = _mm_getcsr();
  _mm_setcsr(default_arithmetic);
  for (Variable& each : variables_) each.save();
}

void ProcessState::restore() {
  if (ProcessState* const earlier = std::exchange(holder, this); earlier != this && earlier != nullptr) {
    std::ranges::for_each(earlier->of_libraries_, &Variable::save);
    std::ranges::for_each(of_libraries_, &Variable::restore);
  }
  for (const Variable& each : variables_) each.restore();
  install(files_ ? files_ : first_files);
  _mm_setcsr(arithmetic_);
}

std::uintptr_t ProcessState::saved(std::uintptr_t address) const {
  for (const Variable& each : variables_) {
    const std::size_t offset = address - bridge::word_of(each.live.data());
    if (offset < each.live.size()) return bridge::word_of(&each.saved[offset]);
  }
  return address;
}

void ProcessState::before_change() {
  flush_streams();
  if (!first_files) first_files = std::make_shared<Files>();
}

void ProcessState::after_change() { installed_files = files_ = std::make_shared<Files>(); }

void ProcessState::restore_first() { install(first_files); }

void ProcessState::install(const std::shared_ptr<const Files>& files) {
  if (files == installed_files) return;
  files->install();
  installed_files = files;
}

}  // namespace joulecast
