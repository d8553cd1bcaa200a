#include "tests/support/fake_nodes.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <chrono>
#include <vector>

namespace joulecast::testing {
namespace {

std::string zone_file(const std::string& sysfs, const std::string& zone, const char* file) {
  return fmt::format("{}/class/powercap/{}/{}", sysfs, zone, file);
}

}  // namespace

void add_zone(const Sandbox& sandbox, const std::string& sysfs, const std::string& zone, const std::string& name,
              std::uint64_t range) {
  sandbox.write(zone_file(sysfs, zone, "name"), name + "\n");
  sandbox.write(zone_file(sysfs, zone, "max_energy_range_uj"), fmt::format("{}\n", range));
  set_counter(sandbox, sysfs, zone, 0);
}

void set_counter(const Sandbox& sandbox, const std::string& sysfs, const std::string& zone, std::uint64_t microjoules) {
  sandbox.write(zone_file(sysfs, zone, "energy_uj"), fmt::format("{}\n", microjoules));
}

void add_power_limit(const Sandbox& sandbox, const std::string& sysfs, const std::string& zone) {
  for (const auto& [file, text] : {std::pair("constraint_0_name", "short_term\n"),
                                   {"constraint_0_power_limit_uw", "180000000\n"},
                                   {"constraint_1_name", "long_term\n"},
                                   {"constraint_1_power_limit_uw", "150000000\n"},
                                   {"constraint_1_max_power_uw", "165000000\n"},
                                   {"enabled", "1\n"}}) {
    sandbox.write(zone_file(sysfs, zone, file), text);
  }
}

void add_policy(const Sandbox& sandbox, const std::string& sysfs, int number) {
  sandbox.write(fmt::format("{0}/devices/system/cpu/cpufreq/policy{1}/affected_cpus", sysfs, number),
                fmt::format("{}\n", number));
  for (const auto& [file, text] : {std::pair("cpuinfo_min_freq", "1000000\n"),
                                   {"cpuinfo_max_freq", "3000000\n"},
                                   {"scaling_min_freq", "1200000\n"},
                                   {"scaling_max_freq", "2800000\n"}}) {
    sandbox.write(fmt::format("{}/devices/system/cpu/cpufreq/policy{}/{}", sysfs, number, file), text);
  }
}

RunningRapl::RunningRapl(const Sandbox& sandbox, const std::string& sysfs, double watts, bool has_dram) {
  add_zone(sandbox, sysfs, "intel-rapl:0", "package-0");
  if (has_dram) add_zone(sandbox, sysfs, "intel-rapl:0:0", "dram", intel_dram_range);
  const auto update = [&sandbox, sysfs, watts, has_dram, start = std::chrono::steady_clock::now()] {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const auto count = [&](double power, std::uint64_t range) {
      return static_cast<std::uint64_t>(static_cast<double>(range) + 1e6 * power * (elapsed.count() - 0.5)) % range;
    };
    set_counter(sandbox, sysfs, "intel-rapl:0", count(watts, intel_package_range));
    if (has_dram) set_counter(sandbox, sysfs, "intel-rapl:0:0", count(watts / 10, intel_dram_range));
  };
  update();
  writer_ = std::jthread([update](const std::stop_token& stop) {
    for (; !stop.stop_requested(); update()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  });
}

std::string fake_nvml(const Sandbox& sandbox) {
  sandbox.write("nvml.c", R"(#include <sys/stat.h>
    #include <time.h>
    static double seconds(struct timespec time) { return time.tv_sec - 1.7e9 + time.tv_nsec / 1e9; }
    int nvmlInit_v2(void) { return 0; }
    const char* nvmlErrorString(int status) { return status == 15 ? "GPU is lost" : "?"; }
    int nvmlDeviceGetCount_v2(unsigned* count) { return *count = 2, 0; }
    int nvmlDeviceGetHandleByIndex_v2(unsigned index, long* handle) { return *handle = index, 0; }
    int nvmlDeviceGetHandleByPciBusId_v2(const char* id, long* handle) { return *handle = 0; }
    int nvmlDeviceGetIndex(long handle, unsigned* index) { return *index = handle, 0; }
    int nvmlDeviceGetEnforcedPowerLimit(long handle, unsigned* milliwatts) { return *milliwatts = 300000, 0; }
    int nvmlDeviceGetUtilizationRates(long handle, unsigned* percent) { return percent[0] = percent[1] = 0; }
    int nvmlDeviceGetTotalEnergyConsumption(long handle, unsigned long long* millijoules) {
      struct stat file;
      if (stat("lost", &file) == 0) return 15;
      struct timespec clock;
      clock_gettime(CLOCK_REALTIME, &clock);
      const double now = (long)(10 * seconds(clock)) / 10.0;
      const double busy = handle == 0 && stat("busy", &file) == 0 ? now - seconds(file.st_mtim) : 0;
      *millijoules = 1e3 * (50 * now + (busy > 0 ? 200 * busy : 0));
      return 0;
    })");
  const Output built = sandbox.run("mkdir nvml; cc -shared -fPIC nvml.c -o nvml/libnvidia-ml.so.1");
  if (built.status != 0) throw std::runtime_error(built.err);
  return "JOULECAST_GPU_METER=nvml LD_LIBRARY_PATH=$PWD/nvml ";
}

std::string two_node_launcher(const Sandbox& sandbox) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  // Open MPI calls this in place of ssh.
  sandbox.write("agent", fmt::format(R"sh(#!/bin/sh
node=${{1##*.}}
shift
export TMPDIR={0}/tmp/$node JOULECAST_SYSFS={0}/sys-$node
mkdir -p "$TMPDIR"
exec taskset -c $((node == 2 ? {1} : {2})) sh -c "$*"
)sh",
                                     sandbox.path(".").string(), cpus.front(), cpus.back()));
  std::filesystem::permissions(sandbox.path("agent"), std::filesystem::perms::owner_all);
  return fmt::format(
      "mpirun --host 127.0.0.2,127.0.0.3 --mca plm_rsh_agent {} --mca plm_rsh_no_tree_spawn 1 --mca btl self,tcp",
      sandbox.path("agent").string());
}

}  // namespace joulecast::testing
