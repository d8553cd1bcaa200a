// RAPL through the "power" PMU of perf_event. The kernel absorbs the hardware's wraps.
#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <boost/algorithm/string/split.hpp>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <list>
#include <locale>
#include <sstream>

#include "calib/meters/meter.hpp"
#include "calib/meters/sysfs.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

class Counter {
 public:
  Counter(std::uint32_t type, std::uint64_t config, int cpu) {
    perf_event_attr attributes{};  // this PMU refuses any exclude_* bit
    attributes.size = sizeof attributes;
    attributes.type = type;
    attributes.config = config;
    descriptor_ = static_cast<int>(syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC));
    if (descriptor_ >= 0) return;
    const bool refused = errno == EACCES || errno == EPERM;
    throw MeterError(fmt::format("perf_event_open: {}{}", std::strerror(errno),
                                 refused ? "; it needs CAP_PERFMON, or: sysctl kernel.perf_event_paranoid=0" : ""));
  }
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  ~Counter() { close(descriptor_); }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t count = 0;
    if (read(descriptor_, &count, sizeof count) != sizeof count) throw MeterError("a perf counter cannot be read");
    return count;
  }

 private:
  int descriptor_;
};

/// Of a list such as "0,24" or "0-1".
std::vector<int> cpus_in(const std::string& list) {
  std::vector<std::string> ranges;
  std::vector<int> cpus;
  for (const std::string& range : boost::split(ranges, list, [](char c) { return c == ','; })) {
    const int last = std::stoi(range.substr(range.find('-') + 1));
    for (int cpu = std::stoi(range); cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

Joules scale_in(const fs::path& file) {
  std::istringstream text(read_line(file));
  text.imbue(std::locale::classic());  // the monitor runs inside programs with any locale
  double scale = 0;
  if (!(text >> scale)) throw std::invalid_argument(file.string());
  return Joules(scale);
}

class PerfMeter : public Meter {
 public:
  explicit PerfMeter(const fs::path& pmu) {
    const std::uint32_t type = std::stoul(read_line(pmu / "type"));
    // The mask has one CPU for each counter; the others would count the same energy again.
    for (const int cpu : cpus_in(read_line(pmu / "cpumask"))) {
      const int socket =
          std::stoi(read_line(sysfs() / fmt::format("devices/system/cpu/cpu{}/topology/physical_package_id", cpu)));
      for (const auto& [event, domain] : {std::pair("energy-pkg", Domain::package), {"energy-ram", Domain::dram}}) {
        const fs::path file = pmu / "events" / event;
        if (domain == Domain::dram && !fs::exists(file)) continue;
        const std::string setting = read_line(file);  // as in "event=0x02"
        counters_.emplace_back(type, std::stoull(setting.substr(setting.find('=') + 1), nullptr, 0), cpu);
        channels.push_back({socket, domain, scale_in(file.string() + ".scale"), std::nullopt});
      }
    }
  }

  std::vector<std::uint64_t> read() override {
    std::vector<std::uint64_t> counts;
    for (const Counter& counter : counters_) counts.push_back(counter.count());
    return counts;
  }

 private:
  std::list<Counter> counters_;
};

}  // namespace

std::unique_ptr<Meter> open_perf() {
  const fs::path pmu = sysfs() / "bus/event_source/devices/power";
  try {
    if (!fs::exists(pmu / "events/energy-pkg")) throw MeterError("the kernel has no event power/energy-pkg");
    return std::make_unique<PerfMeter>(pmu);
  } catch (const std::system_error& error) {
    throw MeterError(error.what());
  } catch (const std::logic_error&) {
    throw MeterError(fmt::format("the files in {} are not as expected", pmu.string()));
  }
}

}  // namespace joulecast
