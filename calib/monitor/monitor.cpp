#include "calib/monitor/monitor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "calib/meters/energy_log.hpp"
#include "calib/meters/gpu_log.hpp"
#include "calib/meters/other_load.hpp"
#include "calib/monitor/communicator.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/table.hpp"

namespace joulecast {
namespace {

constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

Cell cell_of(double value) { return std::isnan(value) ? Cell() : Cell(value); }

class NodeMonitor {
 public:
  explicit NodeMonitor(MPI_Comm comm) : all_(Communicator::copy_of(comm)), node_(Communicator::node_of(comm)) {
    const int is_first = node_.rank() == 0 ? 1 : 0;
    MPI_Scan(&is_first, &node_index_, 1, MPI_INT, MPI_SUM, all_.get());
    --node_index_;
    MPI_Bcast(&node_index_, 1, MPI_INT, 0, node_.get());
    if (reads()) with_meter([&] { log_.emplace(open_meter(), Seconds(1)); });
    if (reads()) gpus_at_open_ = gpu_log_.emplace().read();
    message = all_.first_text(failure_);
    if (message.empty()) meter = all_.first_text(log_ ? log_->meter_name() : "");
  }

  void begin(const std::string& name) {
    Region& region = regions_[name];
    if (region.start) throw std::runtime_error(fmt::format("region {} has already begun", in_quotes(name)));
    if (!std::ranges::contains(order_, name)) order_.push_back(name);
    MPI_Barrier(node_.get());
    region.start = now();
    MPI_Barrier(node_.get());  // no rank starts before the counters are read
  }

  void end(const std::string& name) {
    const auto found = regions_.find(name);
    if (found == regions_.end() || !found->second.start) {
      throw std::runtime_error(fmt::format("region {} has not begun", in_quotes(name)));
    }
    MPI_Barrier(node_.get());
    found->second.finish(now());
  }

  joulecast_result result(const std::string& name) {
    sockets_ = all_.join(on_this_node(ended(name)));
    std::ranges::stable_sort(sockets_, {}, &joulecast_socket_result::node);
    message = all_.first_text(failure_);
    joulecast_result sum{0, 0, 0, 0, static_cast<int>(sockets_.size()), sockets_.data()};
    for (const joulecast_socket_result& socket : sockets_) {
      sum.time_s = std::max(sum.time_s, socket.time_s);
      sum.package_j += socket.package_j;
      sum.dram_j += socket.dram_j;
      sum.other_load = std::max(sum.other_load, socket.other_load);
    }
    return sum;
  }

  joulecast_gpus_result gpu_result(const std::string& name) {
    const Moment& total = ended(name).total;
    const std::string failure = gpu_log_ ? gpu_log_->failure() : "";
    std::vector<joulecast_gpu_result> own;
    own.reserve(total.gpus.sockets.size());
    for (const auto& [gpu, used] : total.gpus.sockets) {
      const bool is_known = failure.empty() && used.package > Joules() && total.time >= GpuLog::shortest_window;
      own.push_back({node_index_, gpu, total.time.value, is_known ? used.package.value : not_measured});
    }
    gpus_ = all_.join(own);
    std::ranges::stable_sort(gpus_, {}, &joulecast_gpu_result::node);
    const std::string any_failure =
        all_.first_text(failure.empty() ? "" : fmt::format("node {}: {}", node_index_, failure));
    if (!any_failure.empty() && message.empty()) message = any_failure;
    joulecast_gpus_result sum{gpus_.empty() || !any_failure.empty() ? not_measured : 0, static_cast<int>(gpus_.size()),
                              gpus_.data()};
    for (const joulecast_gpu_result& gpu : gpus_) sum.gpu_j += gpu.gpu_j;
    return sum;
  }

  /// The columns of GPUs are there only if a node has some.
  void write(const std::string& path) {
    const bool has_gpus = !all_.first_text(gpus_at_open_ ? "GPUs" : "").empty();
    std::string text =
        fmt::format("region,node,socket,time_s,package_j,dram_j,other_load{}\n", has_gpus ? ",gpu,gpu_j" : "");
    for (const std::string& name : order_) {
      result(name);
      for (const joulecast_socket_result& each : sockets_) {
        text += csv_line(joined({{"region", name},
                                 {"node", long{each.node}},
                                 {"socket", each.socket < 0 ? Cell() : Cell(long{each.socket})},
                                 {"time_s", each.time_s},
                                 {"package_j", cell_of(each.package_j)},
                                 {"dram_j", cell_of(each.dram_j)},
                                 {"other_load", each.other_load}},
                                Record(has_gpus ? 2 : 0)));
      }
      gpu_result(name);
      for (const joulecast_gpu_result& each : gpus_) {
        text += csv_line({{"region", name},
                          {"node", long{each.node}},
                          {},
                          {"time_s", each.time_s},
                          {},
                          {},
                          {},
                          {"gpu", long{each.gpu}},
                          {"gpu_j", cell_of(each.gpu_j)}});
      }
    }
    save(path, text);
  }

  void write_gpu_timeline(const std::string& path) {
    std::string lines;
    const std::optional<Reading> end = gpu_log_ ? gpu_log_->read() : std::nullopt;
    if (gpu_log_ && gpus_at_open_ && end && end->time >= GpuLog::shortest_window) {
      for (const auto& [gpu, energy] : end->sockets) {
        if (energy.package == gpus_at_open_->sockets.at(gpu).package) continue;
        for (const auto& [time, power] : gpu_log_->timeline(gpu, *gpus_at_open_, *end))
          lines += csv_line(
              {{"node", long{node_index_}}, {"gpu", long{gpu}}, {"time_s", time.value}, {"power_w", power.value}});
      }
    }
    save(path, "node,gpu,time_s,power_w\n" + all_.join(lines));
  }

  std::string meter;
  std::string message;

 private:
  struct Moment {
    Seconds time;
    Seconds own_cpu;
    Seconds node_cpu;
    Reading energy;
    Reading gpus{};
  };

  struct Region {
    void finish(const Moment& end) {
      const Moment from = std::exchange(start, std::nullopt).value_or(end);
      total.time += end.time - from.time;
      total.own_cpu += end.own_cpu - from.own_cpu;
      total.node_cpu += end.node_cpu - from.node_cpu;
      for (const auto& [socket, used] : (end.energy - from.energy).sockets) {
        MeasuredEnergy& sum = total.energy.sockets[socket];
        sum.package += used.package;
        if (used.dram) sum.dram = sum.dram.value_or(Joules()) + *used.dram;
      }
      for (const auto& [gpu, used] : (end.gpus - from.gpus).sockets) total.gpus.sockets[gpu].package += used.package;
    }

    std::optional<Moment> start;
    Moment total;
  };

  [[nodiscard]] const Region& ended(const std::string& name) const {
    const auto found = regions_.find(name);
    if (found == regions_.end() || found->second.start) {
      throw std::runtime_error(fmt::format("region {} has not ended", in_quotes(name)));
    }
    return found->second;
  }

  void save(const std::string& path, const std::string& text) const {
    std::string complaint;
    try {
      if (all_.rank() == 0) replace_file(path, text);
    } catch (const std::exception& error) {
      complaint = error.what();
    }
    complaint = all_.first_text(complaint);
    if (!complaint.empty()) throw std::runtime_error(complaint);
  }

  [[nodiscard]] bool reads() const { return node_.rank() == node_.size() - 1; }

  template <class Action>
  void with_meter(const Action& action) {
    try {
      action();
    } catch (const MeterError& error) {
      failure_ = fmt::format("node {}: {}", node_index_, error.what());
      log_.reset();
    }
  }

  Moment now() {
    Moment moment{Seconds(MPI_Wtime()), own_cpu_time(), reads() ? node_cpu_time() : Seconds(), {}};
    with_meter([&] { moment.energy = log_ ? log_->read() : Reading(); });
    if (gpu_log_) moment.gpus = gpu_log_->read().value_or(Reading());
    return moment;
  }

  /// Empty on all ranks but the one that reads the meter.
  [[nodiscard]] std::vector<joulecast_socket_result> on_this_node(const Region& region) const {
    const Moment& total = region.total;
    Seconds own_cpu;
    MPI_Reduce(&total.own_cpu.value, &own_cpu.value, 1, MPI_DOUBLE, MPI_SUM, node_.size() - 1, node_.get());
    if (!reads()) return {};
    const double load = other_load(total.node_cpu, own_cpu, total.time, node_.size());
    if (!log_) return {{node_index_, -1, total.time.value, not_measured, not_measured, load}};
    std::vector<joulecast_socket_result> sockets;
    sockets.reserve(total.energy.sockets.size());
    for (const auto& [socket, used] : total.energy.sockets) {
      sockets.push_back({node_index_, socket, total.time.value, used.package.value,
                         used.dram ? used.dram->value : not_measured, load});
    }
    return sockets;
  }

  Communicator all_;
  Communicator node_;
  int node_index_ = 0;
  std::optional<EnergyLog> log_;
  std::string failure_;  // of this rank's meter
  std::map<std::string, Region> regions_;
  std::vector<std::string> order_;
  std::vector<joulecast_socket_result> sockets_;
  std::optional<GpuLog> gpu_log_;
  std::optional<Reading> gpus_at_open_;
  std::vector<joulecast_gpu_result> gpus_;
};

/// No exception may reach a caller in C.
template <class Action>
int status_of(NodeMonitor& monitor, const char* text, const Action& action) {
  try {
    if (text == nullptr) throw std::invalid_argument("the name is NULL");
    action();
    return 0;
  } catch (const std::exception& error) {
    monitor.message = error.what();
    return -1;
  }
}

}  // namespace
}  // namespace joulecast

struct joulecast_monitor : joulecast::NodeMonitor {  // NOLINT(readability-identifier-naming): C's name
  using NodeMonitor::NodeMonitor;
};

joulecast_monitor* joulecast_monitor_open(MPI_Comm comm) { return new joulecast_monitor(comm); }

void joulecast_monitor_close(joulecast_monitor* monitor) { delete monitor; }

const char* joulecast_monitor_meter(const joulecast_monitor* monitor) {
  return monitor->meter.empty() ? nullptr : monitor->meter.c_str();
}

const char* joulecast_monitor_message(const joulecast_monitor* monitor) { return monitor->message.c_str(); }

int joulecast_monitor_begin(joulecast_monitor* monitor, const char* region) {
  return joulecast::status_of(*monitor, region, [&] { monitor->begin(region); });
}

int joulecast_monitor_end(joulecast_monitor* monitor, const char* region) {
  return joulecast::status_of(*monitor, region, [&] { monitor->end(region); });
}

int joulecast_monitor_result(joulecast_monitor* monitor, const char* region, joulecast_result* result) {
  return joulecast::status_of(*monitor, region, [&] { *result = monitor->result(region); });
}

int joulecast_monitor_gpu_result(joulecast_monitor* monitor, const char* region, joulecast_gpus_result* result) {
  return joulecast::status_of(*monitor, region, [&] { *result = monitor->gpu_result(region); });
}

int joulecast_monitor_write_gpu_timeline(joulecast_monitor* monitor, const char* path) {
  return joulecast::status_of(*monitor, path, [&] { monitor->write_gpu_timeline(path); });
}

int joulecast_monitor_write(joulecast_monitor* monitor, const char* path) {
  return joulecast::status_of(*monitor, path, [&] { monitor->write(path); });
}
