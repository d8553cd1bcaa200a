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
    usual.push_back(near[(near.size() - 1) / 2]);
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

  [[nodiscard]] bool is_rule() const override { return false; }
  [[nodiscard]] bool is_dated() const override { return !file_.repeats; }

 private:
  /// Calls `visit` with the stretches of the file that make up the interval, and how much later each falls in it.
  template <class Visit>
  void for_each_piece(Instant from, Instant to, const Visit& visit) const {
    if (!file_.repeats) return visit(from.since_1970, to.since_1970, Seconds());
    const Seconds length = steps_.end() - steps_.begin();
    const bool by_calendar = length >= 365 * day;
    for (Seconds now = from.since_1970; now < to.since_1970;) {
      Seconds shift = std::floor((now - steps_.begin()) / length) * length;
      Seconds until = to.since_1970;
      if (by_calendar) {
        const cctz::civil_day date(clock_at({now}, zone_));
        shift = shift_by_years(now, date);
        until = std::min(until, moments_of(date + 1, zone_).first.since_1970);
      }
      until = std::min(until, steps_.end() + shift);
      visit(now - shift, until - shift, shift);
      now = until;
    }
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
  const std::vector<Reading> readings = timed(table, column.values, zone, file.date_order);
  const Seconds length = readings.back().time - readings.front().time;
  if (settled.repeats && length < (table.is_typical_year ? 364 * day : hour)) {
    throw InputError(table.place(table.rows.back()), "the file ends here, and is too short to repeat; give all of it");
  }
  return std::make_shared<FileSignal>(
      Signal::Label{file.column ? name + ":" + printable(*file.column) : name, origin, column.currency}, settled,
      readings, zone);
}

}  // namespace joulecast
