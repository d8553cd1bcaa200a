// One run on real nodes; docs/runs.md describes its row in a runs file.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/model/run.hpp"

namespace joulecast {

enum class Activity : std::uint8_t {
  idle,        // every socket is empty
  polling,     // the ranks wait in MPI
  stream,      // each rank runs IMe's update over an n by n table of its own, again and again; `time` is one pass
  gemm,        // likewise for GemmProbe
  plain_loop,  // and for PlainProbe
  ping_pong,   // `time` is one way, for n bytes
               // One rank drives a GPU, again and again; `time` is one call.
  gpu_copy,    // n bytes to the host
  gpu_stream,  // y += a x on n doubles
  gpu_gemm,    // a product of order n
  kernel,
  counted,  // any other program, with its flops and DRAM bytes
  program,  // any other program, known only by its runs under several caps or clocks
};

constexpr bool is_gpu_probe(Activity activity) {
  return activity >= Activity::gpu_copy && activity <= Activity::gpu_gemm;
}

constexpr bool is_program_probe(Activity activity) {
  return activity == Activity::gemm || activity == Activity::plain_loop;
}

/// None where not measured.
struct Energies {
  std::optional<Joules> package;
  std::optional<Joules> dram;
  std::optional<Joules> both;  // from a meter that does not tell them apart
  std::optional<Joules> wall;
  std::optional<Joules> gpu{};
};

inline constexpr std::array energy_parts = {&Energies::package, &Energies::dram, &Energies::both, &Energies::wall,
                                            &Energies::gpu};

struct MeasuredRun {
  std::string name;
  std::string place;  // "file:line"
  Activity activity = Activity::kernel;
  Configuration configuration;  // its kernel is the word in the file, whatever the activity
  int nodes = 1;
  Seconds time;
  Seconds time_resolution;
  Seconds window;  // what the energies cover
  Seconds window_resolution;
  Energies energies;
  bool sum_holds_gpus = false;         // whether `energies.both` does, for want of a figure of their own
  std::optional<int> metered_sockets;  // none: all sockets of all nodes
  std::optional<int> metered_gpus;     // likewise
  std::optional<Seconds> start;        // of the window, since 1970
  Flops flops;                         // of a counted run
  Bytes dram_bytes;
  double other_load = 0;  // cores of a node that other programs kept busy
  std::string meter;
  std::string processor;

  [[nodiscard]] bool drives_gpus() const {
    return is_gpu_probe(activity) || configuration.problem.sparse.device == Device::gpu;
  }
  /// Whether `time` is one of many turns that fill the window.
  [[nodiscard]] bool fills_window() const {
    return activity == Activity::stream || is_program_probe(activity) || is_gpu_probe(activity);
  }

  /// Whether other programs took enough of a node to spoil the run.
  [[nodiscard]] bool disturbed() const { return other_load > tolerable_load; }

  static constexpr double tolerable_load = 0.3;
};

}  // namespace joulecast
