// The measurements of a fit as robust residuals: each is the logarithm of measured over predicted, in standard
// deviations, and counts less and less beyond a few of them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "calib/fit/run_model.hpp"

namespace joulecast {

class Measurements {
 public:
  /// Keeps a reference to the models.
  explicit Measurements(std::span<const RunModel> models) : models_(models) {}

  /// Takes every kind of measurement to scatter by this share.
  void assume_scatter(double share) { scatter_.fill(share); }
  /// Takes each kind's scatter from how it misses `platform`, which has so many fitted values.
  void estimate_scatter(const Platform& platform, std::size_t fitted);

  [[nodiscard]] std::vector<double> residuals(const Platform& platform) const;

  /// The median relative miss of each kind that there is, with its name.
  [[nodiscard]] std::vector<std::pair<std::string, double>> median_misses(const Platform& platform) const;

 private:
  /// The energies come in the order of energy_parts.
  enum Kind : std::uint8_t { run_time, ping_pong, first_energy };
  static constexpr int kinds = first_energy + energy_parts.size();

  struct Miss {
    int kind;
    double logarithm;
    double rounding;  // its standard deviation from the clock's resolution
  };

  [[nodiscard]] std::vector<Miss> misses(const Platform& platform) const;
  /// Of each kind, sorted by size.
  [[nodiscard]] std::array<std::vector<Miss>, kinds> misses_by_kind(const Platform& platform) const;

  std::span<const RunModel> models_;
  std::array<double, kinds> scatter_{};
};

}  // namespace joulecast
