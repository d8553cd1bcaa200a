// The monitor for C++11 and later. monitor.h says what each call does; a failure is thrown as std::runtime_error.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "monitor.h"

namespace joulecast {

// NOLINTBEGIN(modernize-use-nodiscard): users' programs may be older than C++17
class Monitor {
 public:
  explicit Monitor(MPI_Comm comm = MPI_COMM_WORLD) : handle_(joulecast_monitor_open(comm), joulecast_monitor_close) {}

  /// Empty unless every node has one.
  std::string meter() const {
    const char* name = joulecast_monitor_meter(handle_.get());
    return name != nullptr ? name : "";
  }
  std::string message() const { return joulecast_monitor_message(handle_.get()); }

  void begin(const std::string& region) { check(joulecast_monitor_begin(handle_.get(), region.c_str())); }
  void end(const std::string& region) { check(joulecast_monitor_end(handle_.get(), region.c_str())); }

  joulecast_result result(const std::string& region) {
    joulecast_result found{};
    check(joulecast_monitor_result(handle_.get(), region.c_str(), &found));
    return found;
  }

  joulecast_gpus_result gpu_result(const std::string& region) {
    joulecast_gpus_result found{};
    check(joulecast_monitor_gpu_result(handle_.get(), region.c_str(), &found));
    return found;
  }

  void write_gpu_timeline(const std::string& path) {
    check(joulecast_monitor_write_gpu_timeline(handle_.get(), path.c_str()));
  }
  void write(const std::string& path) { check(joulecast_monitor_write(handle_.get(), path.c_str())); }

  /// A region that lasts as long as this object.
  class Region {
   public:
    Region(Monitor& monitor, std::string name) : monitor_(monitor), name_(std::move(name)) { monitor_.begin(name_); }
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;
    ~Region() { joulecast_monitor_end(monitor_.handle_.get(), name_.c_str()); }

   private:
    Monitor& monitor_;
    std::string name_;
  };

 private:
  void check(int status) const {
    if (status != 0) throw std::runtime_error(message());
  }

  std::unique_ptr<joulecast_monitor, void (*)(joulecast_monitor*)> handle_;
};
// NOLINTEND(modernize-use-nodiscard)

}  // namespace joulecast
