#include "sim/schedule/policies/experience.hpp"

#include <cmath>

namespace joulecast {
namespace {

constexpr Seconds memory = 7 * day;

}  // namespace

void Experience::note_arrival(const Request& job) {
  const double work = job.nodes * job.requested.value;
  recent_work_ = recent_work_ * std::exp((last_arrival_ - job.submit) / memory) + work;
  last_arrival_ = job.submit;
  by_hour_[static_cast<long>(job.submit / bin) % bins_a_day] += work;
  by_weekday_[static_cast<long>(job.submit / day) % 7] += work;
  requested_work_ += work;
  work_times_power_ += work * job.share * job.power.value;
  work_times_share_ += work * job.share;
  ++arrivals_;
}

void Experience::note_end(const Request& job, Seconds run) {
  if (job.requested <= Seconds()) return;
  const int used = static_cast<int>(std::min<double>(parts, parts * (run / job.requested) + 0.5));
  for (int part = 0; part <= used; ++part) ended_after_[part] += job.nodes * job.requested.value;
  work_ += job.nodes * run.value;
  work_times_run_ += job.nodes * run.value * run.value;
}

/// Until many jobs have ended, requests are taken at their word.
double Experience::survival(double part) const {
  const double trust = 10 * mean_request() + 1;
  return part >= 1 ? 0 : (ended_after_[1 + static_cast<int>(part * parts)] + trust) / (ended_after_[0] + trust);
}

Seconds Experience::time_left(const Request& job, Seconds done) const {
  if (done >= job.requested) return {};
  const double at = done / job.requested * parts;
  const int first = static_cast<int>(at);
  double sum = first + 1 - at;
  const double alive = done > Seconds() ? survival(at / parts) : 1;
  for (int part = first + 1; part < parts; ++part) sum += survival((part + 0.5) / parts) / alive;
  return job.requested * (sum / parts);
}

Watts Experience::extra_power(Watts idle) const {
  return (Watts(work_times_power_) - work_times_share_ * idle) / std::max(requested_work_, 1e-9);
}

double Experience::load_at(Seconds time, Seconds now) const {
  const Seconds seen = std::max(day, memory * (1 - std::exp(-1 * now / memory)));
  // Jobs that all came at once are no sign of more.
  const double rate =
      std::min(1.0, last_arrival_ / day) * recent_work_ * std::exp((last_arrival_ - now) / memory) / seen.value;
  // A pattern counts for more, the more often it has come round.
  const auto pattern = [&](double work, double bins, double rounds) {
    return rounds < 1 ? 1 : 1 + (bins * work / std::max(requested_work_, 1.0) - 1) * rounds / (rounds + 4);
  };
  Request unit;
  unit.requested = Seconds(1);
  return rate * time_left(unit, {}).value *
         pattern(by_hour_[static_cast<long>(time / bin) % bins_a_day], bins_a_day, now / day) *
         pattern(by_weekday_[static_cast<long>(time / day) % 7], 7, now / (7 * day));
}

}  // namespace joulecast
