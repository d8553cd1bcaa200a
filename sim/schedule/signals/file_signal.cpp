// A signal from a file: each value holds until the next time, and none is made up for rows that are missing.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/io/input_error.hpp"
#include "sim/schedule/signals/signal_table.hpp"

namespace joulecast {
namespace {

/// For each reading, the median distance between its neighbours.
std::vector<Seconds> usual_steps(const std::vector<Reading>& readings) {
  constexpr std::size_t reach = 3;
  std::vector<Seconds> usual;
  std::vector<Seconds> near;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    near.clear();
    for (std::size_t k = i - std::min(i, reach); k <= i + reach && k + 1 < readings.size(); ++k) {
      near.push_back(readings[k + 1].time - readings[k].time);
    }
    std::ranges::sort(near);
    const Seconds median = near[(near.size() - 1) / 2];
    usual.push_back(median > 27 * day && median < 32 * day ? 31 * day : median);  // any month
  }
  return usual;
}

class FileSignal : public Signal {
 public:
  FileSignal(Label label, const SignalFile& file, const std::vector<Reading>& readings, const TimeZone& zone)
      : Signal(std::move(label)), file_(file), zone_(zone), steps_(readings.front().time.since_1970) {
    const std::vector<Seconds> usual = usual_steps(readings);
    const auto distance = [&](std::size_t i) {
      return i + 1 < readings.size() ? readings[i + 1].time - readings[i].time : usual[i];
    };
    std::size_t regular = 0;
    for (std::size_t i = 0; i + 1 < readings.size(); ++i)
      regular += std::abs(distance(i) / usual[i] - 1) < 0.15 ? 1 : 0;
    // A file that only lists changes has no usual step, and so no missing rows.
    const bool has_grid = readings.size() > 4 && 4 * regular >= 3 * (readings.size() - 1) && !file.fills_gaps;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const auto& [time, value, line] = readings[i];
      const Seconds end = time.since_1970 + distance(i);
      if (std::isnan(value) && file.fills_gaps && steps_.size() > 0) {
        steps_.extend(end, steps_.value(steps_.size() - 1));
        continue;
      }
      steps_.extend(has_grid && distance(i) > 1.5 * usual[i] ? time.since_1970 + usual[i] : end, value);
      steps_.extend(end, NAN);
      lines_.resize(steps_.size(), line);
    }
  }

  [[nodiscard]] Steps over(Instant start, Seconds from, Seconds to) const override {
    Steps steps(from);
    for_each_piece(start + from, start + to, [&](Seconds first, Seconds last, Seconds shift) {
      const Seconds to_run = shift - start.since_1970;
      steps.extend(std::min(to, std::min(steps_.begin(), last) + to_run),
                   first < steps_.begin() ? NAN : steps_.at(first));
      steps_.for_each(first, last,
                      [&](Seconds, Seconds end, double value) { steps.extend(std::min(to, end + to_run), value); });
      steps.extend(std::min(to, last + to_run), NAN);
    });
    // Rounding may leave the end a hair short.
    steps.extend(to, steps.size() > 0 ? steps.value(steps.size() - 1) : NAN);
    return steps;
  }

  void require(Instant from, Instant to) const override {
    const std::string name = printable(file_.path.string());
    const auto text = [&](Seconds time) { return to_text(Instant{time}, file_.scenario_zone); };
    if (!file_.repeats && (from.since_1970 < steps_.begin() || to.since_1970 > steps_.end())) {
      throw InputError(
          file_.place,
          fmt::format(R"({} covers {} to {}, but the run needs {} to {}; change "start", take a )"
                      R"(file that covers the run, or write {{file: ..., repeat: true}})",
                      name, text(steps_.begin()), text(steps_.end()), text(from.since_1970), text(to.since_1970)));
    }
    for_each_piece(from, to, [&](Seconds first, Seconds last, Seconds /*shift*/) {
      steps_.for_each(first, last, [&](Seconds begin, Seconds end, double value) {
        if (!std::isnan(value)) return;
        throw InputError(fmt::format("{}:{}", name, lines_[steps_.step_at(begin)]),
                         fmt::format(R"(there is no value from {} to {}, which the run needs; fill it in, or write )"
                                     R"({{file: ..., gaps: previous}} to hold the value before it)",
                                     text(begin), text(end)));
      });
    });
  }

  [[nodiscard]] Seconds length() const { return steps_.end() - steps_.begin(); }
  [[nodiscard]] bool is_rule() const override { return false; }
  [[nodiscard]] bool is_dated() const override { return !file_.repeats; }

 private:
  /// Calls `visit` with the stretches of the file that make up the interval, and how much later each falls in it.
  template <class Visit>
  void for_each_piece(Instant from, Instant to, const Visit& visit) const {
    if (!file_.repeats) return visit(from.since_1970, to.since_1970, Seconds());
    for (Seconds now = from.since_1970; now < to.since_1970;) {
      const cctz::civil_day date(clock_at({now}, zone_));
      const bool by_calendar = length() >= 365 * day;
      const Seconds shift = by_calendar ? shift_by_years(now, date) : shift_by_days(now);
      const Seconds next =
          by_calendar ? moments_of(date + 1, zone_).first.since_1970 : (std::floor(now / hour) + 1) * hour;
      const Seconds until = std::min({to.since_1970, next, steps_.end() + shift});
      visit(now - shift, until - shift, shift);
      now = until;
    }
  }

  /// To the same time by the clock.
  [[nodiscard]] Seconds shift_by_days(Seconds now) const {
    if (now >= steps_.begin() && now < steps_.end()) return {};
    const Seconds period = std::round(length() / day) * day;
    const Seconds offsets = offset_at({steps_.begin()}, zone_) - offset_at({now}, zone_);
    Seconds shift = std::floor((now - offsets - steps_.begin()) / period) * period + offsets;
    shift += offset_at({now - shift}, zone_) - offset_at({steps_.begin()}, zone_);  // if the clocks change in the file
    return std::clamp(shift, now - steps_.end() + Seconds(1), now - steps_.begin());
  }

  /// To the same date in the nearest year that the file has. A leap day takes the day before it.
  [[nodiscard]] Seconds shift_by_years(Seconds now, cctz::civil_day date) const {
    const auto first_year = clock_at({steps_.begin()}, zone_).year();
    const auto last_year = clock_at({steps_.end()}, zone_).year();
    const auto nearest = std::clamp(date.year(), first_year, last_year);
    for (const auto year : {nearest, nearest + 1, nearest - 1}) {
      cctz::civil_day same(year, date.month(), date.day());
      if (same.month() != date.month()) --same;
      const Seconds shift = static_cast<double>(date - same) * day;
      if (now - shift >= steps_.begin() && now - shift < steps_.end()) return shift;
    }
    return std::floor((now - steps_.begin()) / (365 * day)) * (365 * day);
  }

  SignalFile file_;
  TimeZone zone_;
  Steps steps_;
  std::vector<long> lines_;  // of each step
};

}  // namespace

SignalPointer read_signal_file(const SignalFile& file) {
  const SignalTable table(file);
  const SignalColumn column = read_column(table, file);
  const TimeZone zone = zone_of(table, file);
  SignalFile settled = file;
  settled.repeats = file.repeats || table.is_typical_year;
  const std::string name = printable(file.path.filename().string());
  std::string origin = column.title.empty() ? name : fmt::format("{}, column \"{}\"", name, column.title);
  if (file.peak_power) origin += fmt::format(", for {:g} kW of panels", file.peak_power->value / 1e3);
  if (settled.repeats) origin += ", repeated";
  if (file.fills_gaps) origin += ", with gaps filled";
  if (zone != cctz::utc_time_zone() || table.is_typical_year) {
    origin += table.is_typical_year
                  ? fmt::format(", in the standard time of {}", file.zone.value_or(file.scenario_zone).name())
                  : ", in the time of " + zone.name();
  }
  const Signal::Label label{file.column ? name + ":" + printable(*file.column) : name, origin, column.currency};
  if (table.is_daily) {
    std::vector<DailyChange> changes;
    for (const auto& [time, value, line] : timed(table, column.values, {}, {})) {
      if (std::isnan(value))
        throw InputError(fmt::format("{}:{}", table.name, line), "the value is missing; fill it in");
      const Seconds time_of_day = time - moments_of(cctz::civil_second(2001), {}).first;
      if (time_of_day < day) changes.push_back({time_of_day, value});
    }
    return daily_signal(label, changes, zone);
  }
  const auto signal =
      std::make_shared<FileSignal>(label, settled, timed(table, column.values, zone, file.date_order), zone);
  const double days = signal->length() / day;
  if (settled.repeats && days < 365 &&
      (table.is_typical_year || days < 0.9 || std::abs(days - std::round(days)) > 1.01 / 24)) {
    throw InputError(
        table.place(table.rows.back()),
        fmt::format("the file ends after {:.4g} days, and repeating it would shift the hours of the day; give whole {}",
                    days, table.is_typical_year ? "years" : "days"));
  }
  return signal;
}

}  // namespace joulecast
