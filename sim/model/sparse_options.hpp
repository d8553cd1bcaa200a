// What a user can ask of the sparse kernels, and how many iterations that comes to.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/model/units.hpp"

namespace joulecast {

inline constexpr int max_side = 100'000;  // of a Poisson cube
inline constexpr int max_iterations = 1'000'000;
inline constexpr int default_products = 100;  // of spmv

enum class CgVariant : std::uint8_t {
  classical,
  fused,  // Chronopoulos and Gear's, with one reduction an iteration
};

/// With `gpu`, each rank drives one while its core polls.
enum class Device : std::uint8_t { cpu, gpu };

struct SparseOptions {
  std::string matrix{};  // a Matrix Market file; empty for Poisson's equation
  int stencil = 7;
  CgVariant variant = CgVariant::classical;
  std::optional<int> iterations{};  // none: to the tolerance
  double tolerance = 1e-6;          // of the residual, over b
  Device device = Device::cpu;
  std::optional<Watts> gpu_power_cap{};

  friend auto operator<=>(const SparseOptions&, const SparseOptions&) = default;
};

struct Iterations {
  enum class Source : std::uint8_t {
    given,
    counted,    // in this very solve
    estimated,  // from real solves on one rank
  };

  int count = 0;
  Source source = Source::given;
};

}  // namespace joulecast
