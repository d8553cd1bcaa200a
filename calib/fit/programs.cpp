#include "calib/fit/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "calib/fit/measurements.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

constexpr std::size_t most_series = 50;
constexpr std::size_t values_of_work = 3;
// A program may well do no streaming, or nothing else, and the platform must not be bent to spare it that.
constexpr double any_share = 8;

ProgramWork work_from(std::span<const double> values) {
  return {Seconds(values[0]), Seconds(values[1]), Watts(values[2])};
}

std::pair<double, double> looseness(const Repeats& repeats) {
  constexpr double unset = std::numeric_limits<double>::infinity();
  const Throttle& throttle = repeats.front().configuration.throttle;
  return {throttle.frequency.value_or(Hertz(unset)).value, throttle.power_cap.value_or(Watts(unset)).value};
}

}  // namespace

std::vector<std::vector<Repeats>> take_series(std::vector<Repeats>& groups, std::size_t fewest, Omissions& omissions) {
  const auto is_program = [](const Repeats& repeats) { return repeats.front().activity == Activity::program; };
  std::map<Configuration, std::vector<Repeats>> found;
  for (const Repeats& repeats : groups) {
    if (is_program(repeats)) found[repeats.front().configuration.unthrottled()].push_back(repeats);
  }
  std::erase_if(groups, is_program);
  std::vector<std::vector<Repeats>> all;
  for (auto& [configuration, series] : found) {
    if (series.size() < fewest) {
      for (const Repeats& repeats : series) {
        omissions[fmt::format("of a program with under {} caps or clocks", fewest)] += static_cast<int>(repeats.size());
      }
      continue;
    }
    if (all.size() == most_series) {
      throw InputError(series.front().front().place,
                       fmt::format("over the limit of {} programs, sizes and layouts; use fewer", most_series));
    }
    std::ranges::sort(series, {}, looseness);
    // Whether a cap or a clock is the tighter shows only in the times.
    const auto sets = [&](auto part) {
      return std::ranges::any_of(
          series, [&](const Repeats& each) { return (each.front().configuration.throttle.*part).has_value(); });
    };
    if (sets(&Throttle::power_cap) && sets(&Throttle::frequency)) {
      std::ranges::stable_sort(series, std::greater(), [](const Repeats& each) { return each.front().time; });
    }
    all.push_back(std::move(series));
  }
  return all;
}

Programs::Programs(std::span<RunModel> models, const Platform& platform) {
  std::map<Configuration, std::vector<RunModel*>> found;
  for (RunModel& model : models) {
    if (model.run().activity == Activity::program) found[model.run().configuration.unthrottled()].push_back(&model);
  }
  for (const auto& [configuration, series] : found) {
    series_.push_back(series);
    const double least =
        std::ranges::min(series, {}, [](const RunModel* each) { return each->run().time; })->run().time.value;
    const double arithmetic = std::max(0.1, platform.power.core.value / 2);
    unknowns_.insert(
        unknowns_.end(),
        {{0.7 * least, 0, 100 * least, any_share}, {0.2 * least, 0, 100 * least, any_share}, {arithmetic, 0, 1e3}});
  }
}

void Programs::apply(std::span<const double> values) const {
  for (std::size_t i = 0; i < series_.size(); ++i) {
    for (RunModel* model : series_[i]) model->set_work(work_from(values.subspan(values_of_work * i)));
  }
}

std::vector<RunModel> between_ends(const std::vector<Repeats>& series, const Platform& platform) {
  Omissions ignored;
  std::vector<RunModel> ends;
  for (const Repeats* end : {&series.front(), &series.back()}) ends.emplace_back(typical_run(*end, ignored), platform);
  const Programs programs(ends, platform);
  Measurements measurements(ends);
  std::vector<double> values;
  for (const Unknown& unknown : programs.unknowns()) values.push_back(unknown.guess);
  const auto residuals = [&](std::span<const double> trial) {
    programs.apply(trial);
    return measurements.residuals(platform);
  };
  for (const double scatter : {0.3, 0.01}) {
    measurements.assume_scatter(scatter);
    values = minimise(programs.unknowns(), residuals, values).values;
  }
  std::vector<RunModel> models;
  for (const Repeats& repeats : std::span(series).subspan(1, series.size() - 2)) {
    for (const MeasuredRun& run : repeats) models.emplace_back(run, platform).set_work(work_from(values));
  }
  return models;
}

}  // namespace joulecast
