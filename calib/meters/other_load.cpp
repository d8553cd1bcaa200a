#include "calib/meters/other_load.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>

namespace joulecast {
namespace {

Seconds tick() { return Seconds(1.0 / static_cast<double>(sysconf(_SC_CLK_TCK))); }

}  // namespace

Seconds node_cpu_time() {
  std::ifstream stat("/proc/stat");
  std::string label;
  std::array<double, 3> user_nice_system{};
  stat >> label >> user_nice_system[0] >> user_nice_system[1] >> user_nice_system[2];
  return tick() * (user_nice_system[0] + user_nice_system[1] + user_nice_system[2]);
}

Seconds own_cpu_time() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

double other_load(Seconds node, Seconds own, Seconds elapsed, int own_processes) {
  return std::max(0.0, (node - own - tick() * (2 + std::sqrt(own_processes))) / elapsed);
}

double other_load_while_asleep(Seconds duration) {
  const Seconds node = node_cpu_time();
  const Seconds own = own_cpu_time();
  std::this_thread::sleep_for(std::chrono::duration<double>(duration.value));
  return other_load(node_cpu_time() - node, own_cpu_time() - own, duration, 1);
}

}  // namespace joulecast
