// joulecast measure
#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "apps/commands.hpp"
#include "apps/gpu_measurement.hpp"
#include "apps/users_command.hpp"
#include "calib/meters/energy_log.hpp"
#include "calib/meters/other_load.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/table.hpp"
#include "sim/model/measured_run.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

class Measurement {
 public:
  explicit Measurement(const MeasureOptions& options) : idle_power_(options.idle_power) {
    with_meter([&] {
      log_.emplace(open_meter());
      if (!idle_power_) measure_idle();
      start_ = log_->read();
    });
  }

  /// Fills in what was measured, and returns the same in words.
  std::string finish(Json& object) {
    std::string text;
    with_meter([&] {
      if (!log_) return;
      const Reading end = log_->read();
      text = add_energy(object, end - start_);
      add_timeline(object, end);
      object["meter"] = log_->meter_name();
    });
    return log_ ? fmt::format("{}meter    {}\n", text, log_->meter_name())
                : "energy   not measured: " + failure_ + "\n";
  }

 private:
  template <class Action>
  void with_meter(const Action& action) {
    try {
      action();
    } catch (const MeterError& error) {
      failure_ = error.what();
      log_.reset();
    }
  }

  void measure_idle() {
    if (!log_) return;
    const Reading before = log_->read();
    const double load = other_load_while_asleep(Seconds(1));
    const Reading idle = log_->read() - before;
    if (load <= MeasuredRun::tolerable_load) idle_power_ = idle.sum().total() / idle.time;
  }

  std::string add_energy(Json& object, const Reading& used) const {
    const MeasuredEnergy sum = used.sum();
    object["energy_j"] = sum.total().value;
    object["package_j"] = sum.package.value;
    object["dram_j"] = json_of(cell_of(sum.dram));
    object["mean_power_w"] = (sum.total() / used.time).value;
    for (const auto& [socket, energy] : used.sockets) {
      object["sockets"].push_back(
          {{"socket", socket}, {"package_j", energy.package.value}, {"dram_j", json_of(cell_of(energy.dram))}});
    }
    const std::string text =
        fmt::format("energy   {:.6g} J on this node, {:.4g} W in the mean\npackage  {:.6g} J\ndram     {}\n",
                    sum.total().value, (sum.total() / used.time).value, sum.package.value,
                    sum.dram ? fmt::format("{:.6g} J", sum.dram->value) : "not measured");
    if (!idle_power_) return text + "static   not measured: the node was busy beforehand; give --idle-power\n";
    if (*idle_power_ * used.time > sum.total() * 1.2) {
      return text +
             fmt::format("static   not measured: the idle power of {:.4g} W is above the mean\n", idle_power_->value);
    }
    const Joules still = std::min(*idle_power_ * used.time, sum.total());
    object["idle_power_w"] = idle_power_->value;
    object["static_j"] = still.value;
    object["dynamic_j"] = (sum.total() - still).value;
    return text + fmt::format("static   {:.6g} J, at {:.4g} W idle\ndynamic  {:.6g} J\n", still.value,
                              idle_power_->value, (sum.total() - still).value);
  }

  void add_timeline(Json& object, const Reading& end) const {
    std::vector<Reading> readings = log_ ? log_->timeline() : std::vector<Reading>();
    // An interval of a few ticks would show a power that is mostly rounding.
    const Seconds margin(0.03);
    std::erase_if(readings, [&](const Reading& each) {
      return each.time < start_.time + margin || each.time > end.time - margin;
    });
    readings.push_back(end);
    for (const Reading* before = &start_; const Reading& reading : readings) {
      const Reading step = reading - *std::exchange(before, &reading);
      const MeasuredEnergy sum = step.sum();
      object["timeline"].push_back({{"time_s", (reading.time - start_.time).value},
                                    {"package_w", (sum.package / step.time).value},
                                    {"dram_w", sum.dram ? Json((*sum.dram / step.time).value) : Json()}});
    }
  }

  std::optional<EnergyLog> log_;
  std::string failure_;
  std::optional<Watts> idle_power_;
  Reading start_;
};

}  // namespace

int measure(const MeasureOptions& options) {
  if (options.command.empty())
    throw InputError("give the command after --, as in: joulecast measure -- mpirun ./solver");
  if (!options.output.empty()) prepare_file(options.output);
  GpuMeasurement gpus;
  if (gpus.has_gpus()) std::this_thread::sleep_for(std::chrono::seconds(2));
  Measurement measurement(options);
  gpus.start();
  const auto start = std::chrono::steady_clock::now();
  const int status = run_command(options.command);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  gpus.stop();

  Json object = {{"command", options.command}, {"exit_status", status}, {"time_s", time.count()}};
  for (const char* key : {"energy_j", "package_j", "dram_j", "gpu_j", "static_j", "dynamic_j", "mean_power_w",
                          "idle_power_w", "meter", "sockets", "timeline", "gpu_static_j", "gpu_dynamic_j", "gpus"}) {
    object[key] = nullptr;
  }
  fmt::print(stderr, "\ntime     {:.6g} s\n{}", time.count(), measurement.finish(object));
  fmt::print(stderr, "{}", gpus.add_to(object));
  if (!options.output.empty())
    replace_file(options.output, object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  return status;
}

}  // namespace joulecast
