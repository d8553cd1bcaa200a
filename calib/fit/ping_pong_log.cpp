// Both benchmarks print one-way times in microseconds, to two decimals.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <iterator>
#include <sstream>

#include "calib/fit/measurement_files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

/// No network is quicker than this; shared memory on one socket is.
constexpr Seconds quickest_network(0.6e-6);

/// Which word of a row is the time, in the table that `line` announces: 0 for a table of something else, and none if
/// the line announces nothing.
std::optional<std::size_t> time_column(const std::string& line, const std::vector<std::string>& words) {
  if (boost::icontains(line, "OSU MPI")) return boost::icontains(line, "MPI Latency Test") ? 1 : 0;
  if (words.size() == 3 && same_word(words[1], "Benchmarking")) return same_word(words[2], "PingPong") ? 2 : 0;
  return std::nullopt;
}

}  // namespace

std::vector<MeasuredRun> parse_ping_pong_log(const std::string& name, std::string_view text,
                                             const std::optional<Placement>& placement) {
  std::vector<MeasuredRun> runs;
  std::size_t column = 0;
  for (int number = 0; const std::string& line : lines_of(text)) {
    ++number;
    std::istringstream stream(line);
    const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
    column = time_column(line, words).value_or(column);
    if (column == 0 || words.empty() || words.front().find_first_not_of("0123456789") != std::string::npos) continue;
    MeasuredRun& run = runs.emplace_back();
    run.place = fmt::format("{}:{}", name, number);
    if (words.size() <= column) throw InputError(run.place, "the row has a size and no time; is the file cut off?");
    run.activity = Activity::ping_pong;
    run.configuration.ranks = 2;
    run.configuration.problem.kernel = to_text(run.activity);
    located(run.place, [&] {
      run.configuration.problem.n = parse_count(words.front(), 0, 1 << 30);
      run.time = run.window = Seconds(1e-6 * parse_quantity(words[column], Dimension::ratio, 0, 1e9));
    });
    run.time_resolution = Seconds(1e-8);
  }
  if (runs.empty())
    throw InputError(name, "has no table of osu_latency or of IMB's PingPong; give the output of one of them");
  const bool is_quick = std::ranges::min(runs, {}, &MeasuredRun::time).time < quickest_network;
  for (MeasuredRun& run : runs) {
    run.configuration.placement = placement.value_or(Placement{is_quick ? 2 : 1});
    run.nodes = run.configuration.placement == Placement{1} ? 2 : 1;
  }
  return runs;
}

}  // namespace joulecast
