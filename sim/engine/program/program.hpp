// A user's program as the system's loader has loaded it, with its imports bound to the simulation.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "sim/engine/image.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

class Program {
 public:
  /// `handle` is from dlopen. Throws InputError for a program that cannot be simulated.
  Program(void* handle, void* main, bool allows_missing);

  /// Of the program and of each library whose state a rank needs to itself. The program is last.
  [[nodiscard]] const Image& image() const { return *image_; }
  [[nodiscard]] void* main() const { return main_; }
  /// It sets the turbo limit.
  [[nodiscard]] WorkClass main_class() const { return main_class_; }
  /// A library that the program has loaded itself, and whose calls to MPI therefore miss the bridge.
  [[nodiscard]] std::optional<std::string> plug_in_with_mpi() const;

 private:
  void* bind(const LoadedObject& importer, std::string_view symbol, void* resolved);
  void* bind_mpi(const LoadedObject& importer, std::string_view symbol);
  void* bind_missing(const LoadedObject& importer, const std::string& name);
  void name_missing(const LoadedObject& program, bool allows_missing);

  void* main_;
  bool is_for_smpi_ = false;
  WorkClass main_class_ = WorkClass::streaming;
  std::map<std::string, void*> gates_;
  std::map<std::string, std::set<std::string>> missing_;  // by the file that imports them
  std::set<std::string> at_start_;                        // the files that were loaded
  std::unique_ptr<const Image> image_;
};

}  // namespace joulecast
