// A step's delay is the time that it takes beyond its slowest socket's work: messages, mostly. This is that delay along
// one phase, known from a few windows of steps and interpolated between them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sim/model/units.hpp"

namespace joulecast {

class DelayCurve {
 public:
  struct Sample {
    long first;
    long steps;
    Seconds delay;    // the mean of those steps
    Seconds lead_in;  // what the window's cold start cost beyond that
    // Summed over those steps and all ranks:
    Seconds waited{};
    Seconds rested{};  // of that, at the low clock of DVFS

    [[nodiscard]] double centre() const { return static_cast<double>(first) + 0.5 * static_cast<double>(steps); }
  };

  /// Steps that no sample covers.
  struct Gap {
    long first;
    long steps;
    Seconds doubt;  // what they add to the standard error
  };

  /// Where all steps are alike, one sample leaves no doubt.
  explicit DelayCurve(long steps, bool is_uniform = false) : steps_(steps), is_uniform_(is_uniform) {}

  /// Samples may not overlap.
  void add(const Sample& sample);

  /// Gives the delays of the phase's first and last step, which say nothing about their neighbours. No sample may
  /// cover them.
  void set_ends(Seconds first, Seconds last);

  /// Step s lies from s to s + 1. Zero while there is no sample.
  [[nodiscard]] Seconds at(double position) const;

  /// What is paid once: the time that a pipeline takes to fill and drain, or by which the two ends leave the curve.
  [[nodiscard]] Seconds lead_in() const;

  /// The share of their waiting that ranks spend at the low clock.
  [[nodiscard]] double rest_share() const;

  /// Of the sum over all steps. It is judged by how far each sample lies from the line through its neighbours, which
  /// shows both noise and bends.
  [[nodiscard]] Seconds standard_error() const;

  /// The gap of at least `steps` steps in which another sample would help most.
  [[nodiscard]] std::optional<Gap> worst_gap(long steps) const;

 private:
  [[nodiscard]] std::vector<Gap> gaps() const;
  [[nodiscard]] std::vector<double> variances() const;

  long steps_;
  bool is_uniform_;
  std::optional<Seconds> ends_;  // the sum of the two
  std::vector<Sample> samples_;  // in order
  Seconds slope_;                // per step, of the least-squares line; it carries the curve to the ends
};

}  // namespace joulecast
