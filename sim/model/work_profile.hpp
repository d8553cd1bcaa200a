// A run's work, summed by socket over a few dozen stretches of steps. It holds nothing of the platform, and is priced
// in microseconds, which lets a fit try thousands of platforms. It knows no messages.
#pragma once

#include <span>
#include <vector>

#include "sim/model/platform.hpp"
#include "sim/model/socket_model.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

struct WorkProfile {
  /// One class of work on one socket, in one step.
  struct Part {
    int socket = 0;
    int ranks = 0;     // on that socket
    Work total;        // of all of them
    Flops most_flops;  // of any one
    Bytes most_bytes;
    double most_calls = 1;
  };

  struct Stretch {
    double steps = 0;
    std::vector<Part> parts;  // in the order of the sockets
  };

  struct Price {
    Seconds busy;    // of each step's slowest socket
    Joules package;  // beyond polling
    Bytes dram_bytes;
    Seconds socket_time{};  // summed over the sockets
    Joules gpu{};           // beyond awake
  };

  /// `points` are by socket.
  [[nodiscard]] Price price(const Platform& platform, std::span<const OperatingPoint> points) const;

  std::vector<Stretch> stretches;
  WorkClass main_class = WorkClass::streaming;  // sets the turbo limit
};

}  // namespace joulecast
