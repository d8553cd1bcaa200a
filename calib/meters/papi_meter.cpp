// RAPL through PAPI's powercap and rapl components.
//
// The rapl component adds each reading to a 64-bit count. The powercap component gives the counter minus its value at
// the start, modulo its range, so that wraps show as they do in sysfs. Where it would be wrong, this meter declines,
// and Linux's powercap, which needs the same permissions, takes over.
#include <fmt/core.h>
#include <papi.h>

#include <chrono>
#include <map>
#include <regex>
#include <set>
#include <thread>

#include "calib/meters/meter.hpp"
#include "calib/meters/sysfs.hpp"

namespace joulecast {
namespace {

void check(int status, const char* action) {
  if (status != PAPI_OK) throw MeterError(fmt::format("PAPI cannot {}: {}", action, PAPI_strerror(status)));
}

struct Event {
  int code;
  std::string description;
};

/// By the last two parts of their names, as in "ENERGY_UJ:ZONE0".
std::map<std::string, Event> events_of(const std::string& component) {
  if (PAPI_is_initialized() == PAPI_NOT_INITED && PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) {
    throw MeterError("PAPI does not start; it may not be the version that joulecast was built with");
  }
  const int index = PAPI_get_component_index(component.c_str());
  if (index < 0) throw MeterError(fmt::format("this PAPI was built without its {} component", component));
  std::map<std::string, Event> events;
  int code = PAPI_NATIVE_MASK;
  for (int which = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, which, index) == PAPI_OK; which = PAPI_ENUM_EVENTS) {
    PAPI_event_info_t info{};
    if (PAPI_get_event_info(code, &info) != PAPI_OK) continue;
    const std::string name = info.symbol;
    events[name.substr(name.rfind("::") + 2)] = {code, info.long_descr};
  }
  if (const auto* info = PAPI_get_component_info(index); events.empty()) {
    throw MeterError(fmt::format("the component is disabled: {}", info->disabled_reason));
  }
  return events;
}

class EventSet {
 public:
  explicit EventSet(const std::vector<int>& codes) : EventSet() {
    for (const int code : codes) check(PAPI_add_event(set_, code), "add an event");
    check(PAPI_start(set_), "start counting");
    size_ = codes.size();
  }
  EventSet(const EventSet&) = delete;
  EventSet& operator=(const EventSet&) = delete;
  ~EventSet() {
    PAPI_stop(set_, nullptr);
    PAPI_cleanup_eventset(set_);
    PAPI_destroy_eventset(&set_);
  }

  [[nodiscard]] std::vector<std::uint64_t> read() const {
    std::vector<long long> values(size_);
    check(PAPI_read(set_, values.data()), "read the counters");
    return {values.begin(), values.end()};
  }

 private:
  EventSet() { check(PAPI_create_eventset(&set_), "create an event set"); }

  int set_ = PAPI_NULL;
  std::size_t size_ = 0;
};

class PapiMeter : public Meter {
 public:
  explicit PapiMeter(const std::string& component) : events_(events_of(component)) {
    const std::regex rapl(R"((PACKAGE|DRAM)_ENERGY:PACKAGE(\d+))");
    const std::regex powercap(R"(ENERGY_UJ:((ZONE\d+)(_SUBZONE\d+)?))");
    for (const auto& [event_name, event] : events_) {
      std::smatch parts;
      if (std::regex_match(event_name, parts, rapl)) {
        add(event, {std::stoi(parts.str(2)), parts[1] == "DRAM" ? Domain::dram : Domain::package, Joules(1e-9), {}});
      } else if (std::regex_match(event_name, parts, powercap)) {
        add_zone(event, parts.str(1), parts.str(2));
      }
    }
    // PAPI 7.0 looks at the first zones only, and "psys" may be among them.
    if (const int sockets = PAPI_get_hardware_info()->sockets; std::ssize(sockets_) < std::max(1, sockets)) {
      throw MeterError(fmt::format("it shows {} of {} packages", sockets_.size(), sockets));
    }
    if (subzone_ranges_.size() > 1) throw MeterError("it would correct wraps of DRAM with another subzone's range");
    set_ = std::make_unique<EventSet>(codes_);
    // Until a powercap counter has moved, PAPI gives its raw value.
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  std::vector<std::uint64_t> read() override { return set_->read(); }

 private:
  void add(const Event& event, const Channel& channel) {
    codes_.push_back(event.code);
    channels.push_back(channel);
    if (channel.domain == Domain::package) sockets_.insert(channel.socket);
  }

  [[nodiscard]] const Event& named(const std::string& event_name) const {
    const auto found = events_.find(event_name);
    if (found == events_.end()) throw MeterError("it has no event " + event_name);
    return found->second;
  }

  void add_zone(const Event& event, const std::string& zone, const std::string& top) {
    if (PAPI_VERSION_MAJOR(PAPI_VERSION) < 7) throw MeterError("before PAPI 7 it gets wraps wrong");
    const std::string& top_name = named("NAME:" + top).description;
    if (top_name.contains("-die-")) throw MeterError("it misses some dies of a package");
    const std::uint64_t range = EventSet({named("MAX_ENERGY_RANGE_UJ:" + zone).code}).read().front();
    if (zone != top) subzone_ranges_.insert(range);
    const auto socket = socket_of_zone(top_name);
    if (!socket || (zone != top && !named("NAME:" + zone).description.starts_with("dram"))) return;
    add(event, {*socket, zone == top ? Domain::package : Domain::dram, Joules(1e-6), range});
  }

  std::map<std::string, Event> events_;
  std::vector<int> codes_;
  std::set<int> sockets_;
  std::set<std::uint64_t> subzone_ranges_;
  std::unique_ptr<EventSet> set_;
};

}  // namespace

std::unique_ptr<Meter> open_papi(const std::string& component) { return std::make_unique<PapiMeter>(component); }

}  // namespace joulecast
