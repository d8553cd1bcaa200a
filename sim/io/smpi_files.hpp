// A job's nodes as SimGrid reads them. Workers and plain smpirun get the same text and the same options.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/model/layout.hpp"
#include "sim/model/platform.hpp"

namespace joulecast {

inline constexpr const char* time_precision_key = "surf/precision";
inline constexpr Seconds finest_time(1e-9);

/// The SimGrid host on which a socket's ranks run.
std::string socket_host(const Layout& layout, int socket);

/// The one-core host whose speed is the socket's memory bandwidth.
std::string memory_host(const Layout& layout, int socket);

/// The hosts and links, with the placement and every platform value as properties of the outermost zone.
std::string platform_xml(const Platform& platform, const Placement& placement, int ranks);

struct PlacedPlatform {
  Platform platform;
  Placement placement;
};

/// Reads those properties back; `property` gives null for a name that has none. Throws InputError.
PlacedPlatform from_properties(const std::function<const char*(const std::string&)>& property);

/// One line for each rank.
std::string hostfile(const Layout& layout);

/// The command-line options that SimGrid needs for our kernels, whatever the platform.
std::vector<std::string> simgrid_options();

}  // namespace joulecast
