#include "calib/meters/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace joulecast {
namespace {

class GpuMeter : public Meter {
 public:
  explicit GpuMeter(std::unique_ptr<Nvml> nvml) : nvml_(std::move(nvml)), counts_(nvml_->count()) {
    name = "nvml";
    for (int gpu = 0; gpu < std::ssize(counts_); ++gpu)
      channels.push_back({gpu, Domain::package, Joules(1e-3), std::nullopt});
  }

  std::vector<std::uint64_t> read() override {
    for (int gpu = 0; gpu < std::ssize(counts_); ++gpu) {
      const std::uint64_t before = std::exchange(counts_[gpu], nvml_->millijoules(gpu));
      if (counts_[gpu] < before) throw MeterError(fmt::format("the energy counter of GPU {} was reset", gpu));
    }
    return counts_;
  }

 private:
  std::unique_ptr<Nvml> nvml_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace

template <class... Arguments>
void Nvml::call(const char* function, Arguments... arguments) const {
  const auto entry = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, function));
  if (entry == nullptr) throw MeterError(fmt::format("NVML has no {}; the driver is too old", function));
  const int status = entry(arguments...);
  if (status == 0) return;
  const auto words = reinterpret_cast<const char* (*)(int)>(dlsym(library_, "nvmlErrorString"));
  throw MeterError(
      fmt::format("NVML's {} says: {}", function, words != nullptr ? words(status) : std::to_string(status)));
}

std::unique_ptr<Nvml> Nvml::open() {
  const char* const variable = std::getenv("JOULECAST_GPU_METER");
  const std::string_view wanted = variable == nullptr ? "" : variable;
  if (wanted == "none") return nullptr;
  if (!wanted.empty() && wanted != "nvml") throw MeterError("JOULECAST_GPU_METER must be nvml or none");
  // It stays loaded, as the program that is being measured may use it too.
  void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : std::unique_ptr<Nvml>(new Nvml(library));
}

Nvml::Nvml(void* library) : library_(library) { call("nvmlInit_v2"); }

Nvml::~Nvml() {
  if (const auto shut_down = reinterpret_cast<int (*)()>(dlsym(library_, "nvmlShutdown"))) shut_down();
}

void* Nvml::handle(int gpu) const {
  void* device = nullptr;
  call("nvmlDeviceGetHandleByIndex_v2", static_cast<unsigned>(gpu), &device);
  return device;
}

int Nvml::count() const {
  unsigned gpus = 0;
  call("nvmlDeviceGetCount_v2", &gpus);
  return static_cast<int>(gpus);
}

int Nvml::index_on_bus(const std::string& bus_id) const {
  void* device = nullptr;
  call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &device);
  unsigned gpu = 0;
  call("nvmlDeviceGetIndex", device, &gpu);
  return static_cast<int>(gpu);
}

std::string Nvml::name(int gpu) const {
  std::array<char, 96> text{};
  call("nvmlDeviceGetName", handle(gpu), text.data(), static_cast<unsigned>(text.size()));
  return text.data();
}

Watts Nvml::power_limit(int gpu) const {
  unsigned milliwatts = 0;
  call("nvmlDeviceGetEnforcedPowerLimit", handle(gpu), &milliwatts);
  return Watts(milliwatts / 1e3);
}

double Nvml::utilisation(int gpu) const {
  std::array<unsigned, 2> percent{};  // of the processor, and of its memory
  call("nvmlDeviceGetUtilizationRates", handle(gpu), percent.data());
  return percent[0] / 100.0;
}

std::uint64_t Nvml::millijoules(int gpu) const {
  unsigned long long energy = 0;
  call("nvmlDeviceGetTotalEnergyConsumption", handle(gpu), &energy);
  return energy;
}

std::unique_ptr<Meter> open_gpu_meter() {
  std::unique_ptr<Nvml> nvml = Nvml::open();
  return nvml && nvml->count() > 0 ? std::make_unique<GpuMeter>(std::move(nvml)) : nullptr;
}

}  // namespace joulecast
