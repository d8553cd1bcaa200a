// What a real rank would have to itself, and the ranks here must take turns with: thread-local variables, a few
// variables of the C and C++ libraries, floating-point modes and flags, the standard streams and the working directory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "sim/engine/image.hpp"

namespace joulecast {

class ProcessState {
 public:
  ProcessState(const Image& image, const Image::Copy& copy);

  /// For the running rank: from now on `stdin` and `std::cin` are at their end.
  static void close_input(const Image::Copy& copy);

  /// When the rank stops running its own code, and when it goes on.
  void save();
  void restore();

  /// Where the variable at `address` is while the state is saved.
  [[nodiscard]] std::uintptr_t saved(std::uintptr_t address) const;

  /// Call these around a change of a standard stream or of the directory.
  static void before_change();
  void after_change();

  /// Goes back to the streams and the directory with which the process started.
  static void restore_first();

 private:
  struct Variable {
    std::span<std::byte> live;
    std::vector<std::byte> saved;

    void save() { std::ranges::copy(live, saved.begin()); }
    void restore() const { std::ranges::copy(saved, live.begin()); }
  };
  class Files;

  static void install(const std::shared_ptr<const Files>& files);

  // Null until a rank changes any.
  static std::shared_ptr<const Files> first_files, installed_files;

  /// The rank whose values the libraries' variables have. They change hands only when another goes on.
  static ProcessState* holder;

  std::vector<Variable> of_libraries_;
  std::vector<Variable> variables_;  // thread-local
  static constexpr unsigned default_arithmetic = 0x1F80;
  unsigned arithmetic_ = default_arithmetic;  // the register MXCSR
  std::shared_ptr<const Files> files_;
};

}  // namespace joulecast
