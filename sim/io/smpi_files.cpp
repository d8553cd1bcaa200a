#include "sim/io/smpi_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

constexpr std::string_view property_prefix = "joulecast/";

/// SimGrid takes the growth of latency with size as steps, and applies them to every link; each step here is a twelfth
/// of the way. The overhead is part of each link's latency, and does not grow.
std::string latency_factors(const Platform& platform) {
  constexpr int steps = 12;
  const Platform::Network& network = platform.network;
  const double growth = (network.bulk_latency - network.latency) / (network.latency + platform.message_overhead);
  std::string factors = "0:1";
  for (int step = 1; step <= steps; ++step) {
    const double from = (step - 0.5) / steps;
    factors +=
        fmt::format(";{:.0f}:{:.4g}", step + network.bulk_size.value * from / (1 - from), 1 + growth * step / steps);
  }
  return factors;
}

class XmlWriter {
 public:
  XmlWriter(const Platform& platform, const Layout& layout) : platform_(platform), layout_(layout) {}

  std::string write(const Placement& placement) {
    line("<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>");
    line("<platform version='4.1'>");
    settings();
    line("<zone id='cluster' routing='Full'>");
    line("<prop id='{}placement' value='{}'/>", property_prefix, to_text(placement));
    for (const Parameter& parameter : parameters_of(platform_)) {
      line("<prop id='{}{}' value='{}'/>", property_prefix, parameter.key, parameter.get(platform_));
    }
    memories();
    const Platform::Network& network = platform_.network;
    const int switches = (layout_.nodes() - 1) / network.nodes_per_switch + 1;
    for (int leaf = 0; leaf < switches; ++leaf) leaf_switch(leaf);
    const BytesPerSecond upward =
        network.bandwidth * std::max(1.0, network.nodes_per_switch / network.oversubscription);
    for (int leaf = 0; leaf < switches; ++leaf) link(fmt::format("uplink-{}", leaf), {{}, upward}, "SPLITDUPLEX");
    for (int from = 0; from < switches; ++from) {
      for (int to = from + 1; to < switches; ++to) {
        line(
            "<zoneRoute src='leaf-{0}' dst='leaf-{1}' gw_src='switch-{0}' gw_dst='switch-{1}'>"
            "<link_ctn id='uplink-{0}' direction='UP'/><link_ctn id='uplink-{1}' direction='DOWN'/></zoneRoute>",
            from, to);
      }
    }
    line("</zone>\n</platform>");
    return std::move(text_);
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    text_ += '\n';
  }

  void settings() {
    const std::initializer_list<std::pair<std::string_view, std::string>> settings = {
        {time_precision_key, fmt::format("{}", finest_time.value)},
        {"network/model", "SMPI"},
        // SimGrid's defaults for these five describe TCP over Ethernet.
        {"smpi/lat-factor", latency_factors(platform_)},
        {"smpi/bw-factor", "0:1"},
        {"network/crosstraffic", "0"},
        {"network/weight-S", "0"},
        {"network/TCP-gamma", "1e15"},
        {"smpi/shared-malloc-blocksize", "16777216"},
    };
    line("<config>");
    for (const auto& [name, value] : settings) line("<prop id='{}' value='{}'/>", name, value);
    line("</config>");
  }

  void link(const std::string& name, const Platform::Link& link, std::string_view sharing) {
    line("<link id='{}' bandwidth='{}Bps' latency='{}s' sharing_policy='{}'/>", name, link.bandwidth.value,
         link.latency.value, sharing);
  }

  [[nodiscard]] Platform::Link with_overhead(const Platform::Link& bare) const {
    return {bare.latency + platform_.message_overhead, bare.bandwidth};
  }

  void memories() {
    line("<zone id='memories' routing='None'>");
    for (int socket = 0; socket < layout_.sockets(); ++socket) {
      line("<host id='{}' speed='{}f'/>", memory_host(layout_, socket), platform_.memory.socket_bandwidth.value);
    }
    line("</zone>");
  }

  /// A star of nodes. A node's sockets share its link, and reach each other without it.
  void leaf_switch(int leaf) {
    const int per_node = layout_.sockets_per_node();
    const int first = leaf * platform_.network.nodes_per_switch * per_node;
    const int end = std::min(layout_.sockets(), first + platform_.network.nodes_per_switch * per_node);
    line("<zone id='leaf-{0}' routing='Cluster'>\n<router id='switch-{0}'/>", leaf);
    for (int socket = first; socket < end; ++socket) {
      const std::string host = socket_host(layout_, socket);
      const int node = socket / per_node;
      if (socket % per_node == 0) {
        link(fmt::format("node-{}", node), {with_overhead(platform_.network).latency / 2, platform_.network.bandwidth},
             "SPLITDUPLEX");
        link(fmt::format("node-{}-inside", node), with_overhead(platform_.between_sockets), "FATPIPE");
      }
      link(host + "-inside", with_overhead(platform_.within_socket), "FATPIPE");
      line("<host id='{}' speed='{}f' core='{}'/>", host, platform_.dense.rate.value, platform_.socket.cores);
      line("<host_link id='{0}' up='node-{1}_UP' down='node-{1}_DOWN'/>", host, node);
    }
    for (int from = first; from < end; ++from) {
      const int node = from / per_node;
      for (int to = node * per_node; to < (node + 1) * per_node; ++to) {
        line("<bypassRoute src='{}' dst='{}'><link_ctn id='{}-inside'/></bypassRoute>", socket_host(layout_, from),
             socket_host(layout_, to), from == to ? socket_host(layout_, from) : fmt::format("node-{}", node));
      }
    }
    line("</zone>");
  }

  const Platform& platform_;
  const Layout& layout_;
  std::string text_;
};

}  // namespace

std::string socket_host(const Layout& layout, int socket) {
  return fmt::format("node-{}-socket-{}", socket / layout.sockets_per_node(), socket % layout.sockets_per_node());
}

std::string memory_host(const Layout& layout, int socket) { return socket_host(layout, socket) + "-memory"; }

std::string platform_xml(const Platform& platform, const Placement& placement, int ranks) {
  const Layout layout(ranks, placement);
  return XmlWriter(platform, layout).write(placement);
}

PlacedPlatform from_properties(const std::function<const char*(const std::string&)>& property) {
  const auto required = [&](const std::string& key) {
    const char* text = property(std::string(property_prefix) + key);
    if (text != nullptr) return text;
    throw InputError(fmt::format("the SimGrid platform has no property {}{}; write it with \"joulecast export\"",
                                 property_prefix, key));
  };
  PlacedPlatform placed{{}, parse_placement(required("placement"))};
  for (const Parameter& parameter : parameters()) {
    const bool is_absent = property(std::string(property_prefix) + parameter.key) == nullptr;
    if (is_absent && parameter.key == "gpu.per_node") break;
    if (is_absent && parameter.fallback) {
      parameter.set(placed.platform, parameter.fallback->value(placed.platform));
      continue;
    }
    const char* text = required(parameter.key);
    parameter.set(placed.platform, located(parameter.key, [&] {
                    return parse_quantity(text, Dimension::ratio, parameter.min, parameter.max);
                  }));
  }
  return placed;
}

std::string hostfile(const Layout& layout) {
  std::string text;
  for (int rank = 0; rank < layout.ranks(); ++rank) text += socket_host(layout, layout.socket_of(rank)) + '\n';
  return text;
}

std::vector<std::string> simgrid_options() {
  // Work is priced by the model, not timed on the host. BLACS tests its sends all the time, which must be free.
  return {"--log=root.thres:warning", "--cfg=smpi/simulate-computation:no", "--cfg=smpi/test:0",
          "--cfg=contexts/stack-size:512"};
}

}  // namespace joulecast
