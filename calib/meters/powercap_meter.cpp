// RAPL through Linux's powercap files. Zones are known by their names, never by their numbers. "core" and "uncore" are
// parts of a package, "psys" holds the packages, and the MMIO zones are the same counters again.
#include <fmt/core.h>

#include <filesystem>
#include <regex>
#include <set>
#include <system_error>

#include "calib/meters/meter.hpp"
#include "calib/meters/sysfs.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

class PowercapMeter : public Meter {
 public:
  PowercapMeter() {
    const fs::path folder = sysfs() / "class/powercap";
    std::set<std::string> zones;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) zones.insert(entry.path().filename());
    for (const std::string route : {"intel-rapl", "intel-rapl-mmio"}) {
      const std::regex pattern("(" + route + R"(:\d+)(:\d+)?)");
      for (const std::string& zone : zones) {
        if (std::smatch parts; std::regex_match(zone, parts, pattern)) add(folder / zone, folder / parts.str(1));
      }
      if (!channels.empty()) return;
    }
    throw MeterError(fmt::format("{} has no RAPL zones, as is usual in a virtual machine", folder.string()));
  }

  std::vector<std::uint64_t> read() override {
    std::vector<std::uint64_t> counts;
    for (const fs::path& file : files_) {
      const auto count = read_count(file);
      if (!count) {
        throw MeterError(fmt::format(
            "{} is unreadable. Linux lets only root read it; an administrator can open it with a udev rule, or until "
            "the next boot with: chmod a+r /sys/class/powercap/intel-rapl:*/energy_uj",
            file.string()));
      }
      counts.push_back(*count);
    }
    return counts;
  }

 private:
  void add(const fs::path& zone, const fs::path& top) {
    try {
      const auto socket = socket_of_zone(read_line(top / "name"));
      if (!socket || (zone != top && read_line(zone / "name") != "dram")) return;
      channels.push_back({*socket, zone == top ? Domain::package : Domain::dram, Joules(1e-6),
                          read_count(zone / "max_energy_range_uj")});
      files_.push_back(zone / "energy_uj");
    } catch (const std::system_error& error) {
      throw MeterError(error.what());
    }
  }

  std::vector<fs::path> files_;
};

}  // namespace

std::unique_ptr<Meter> open_powercap() { return std::make_unique<PowercapMeter>(); }

}  // namespace joulecast
