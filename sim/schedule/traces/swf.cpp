// The Standard Workload Format, version 2.2.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"
#include "sim/schedule/traces/trace.hpp"

namespace joulecast {
namespace {

enum Column : std::uint8_t {
  number = 0,
  submit = 1,
  wait = 2,
  run = 3,
  allocated = 4,
  asked_processors = 7,
  asked_time = 8,
  status = 10,
  queue = 14,
  partition = 15,
  columns = 18
};
enum Status : std::uint8_t { failed, completed, part, last_part, failed_part, cancelled };

using Words = std::array<std::string_view, columns>;

bool is_space(char c) { return c == ' ' || c == '\t'; }

/// Returns how many there are, up to all the columns.
int split(std::string_view line, Words& words) {
  int count = 0;
  for (const char* at = std::ranges::find_if_not(line, is_space); at != line.end() && count < columns;) {
    const char* const end = std::find_if(at, line.end(), is_space);
    words[count++] = {at, end};
    at = std::find_if_not(end, line.end(), is_space);
  }
  return count;
}

class SwfReader {
 public:
  explicit SwfReader(Trace& trace) : trace_(trace) {}

  void read_line(long line, std::string_view text) {
    line_ = line;
    const int count = split(text, words_);
    if (count == 0) return;
    if (words_[0].starts_with(';')) {
      read_header(text.substr(text.find(';') + 1));
      return;
    }
    if (count < columns) {
      throw InputError(trace_.place(line),
                       fmt::format("the row has {} fields and SWF has 18; a trace is SWF, the output "
                                   "of sacct --parsable2, or Batsim's JSON",
                                   count));
    }
    LoggedJob job{std::string(words_[number]), line, Seconds(value(submit)), Seconds(value(wait)), Seconds(value(run)),
                  Seconds(value(asked_time))};
    job.processors =
        static_cast<int>(std::ceil(std::min(1e9, value(allocated) > 0 ? value(allocated) : value(asked_processors))));
    job.queue = trace_.queue_named(value(partition) >= 0 ? words_[partition] : words_[queue]);
    const long state = std::lround(value(status));
    if (state == failed || state == failed_part) job.ending = Ending::failed;
    if (state == cancelled) job.ending = Ending::killed;
    if (state >= part && state <= failed_part) {
      add_part(std::move(job));
    } else if (state == cancelled && job.run <= Seconds()) {
      trace_.skipped.add("never started", line);
    } else {
      trace_.add(std::move(job));
    }
  }

  /// A job that was preempted has a row for each part, and perhaps one for the whole.
  void join_parts() {
    if (parts_.empty()) return;
    for (const LoggedJob& whole : trace_.jobs) parts_.erase(whole.id);
    for (auto& entry : parts_) trace_.add(std::move(entry.second));
    std::ranges::sort(trace_.jobs, {}, &LoggedJob::line);
  }

 private:
  [[nodiscard]] double value(Column column) const {
    const std::string_view word = words_[column];
    long whole = 0;
    if (const auto read = std::from_chars(word.begin(), word.end(), whole);
        read.ptr == word.end() && read.ec == std::errc()) {
      return static_cast<double>(whole);
    }
    return located(fmt::format("{}: field {}", trace_.place(line_), column + 1),
                   [&] { return parse_quantity(word, Dimension::ratio, -1e18, 1e18); });
  }

  void read_header(std::string_view text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) return;
    const std::string key = boost::trim_copy(std::string(text.substr(0, colon)));
    const double given = std::strtod(std::string(text.substr(colon + 1)).c_str(), nullptr);
    if (std::isnan(given) || given < 1 || given >= 4e9) return;
    if (same_word(key, "UnixStartTime") && !trace_.origin) trace_.origin = Instant{Seconds(given)};
    if (same_word(key, "MaxNodes") && given <= most_nodes) trace_.nodes = static_cast<int>(given);
    if (same_word(key, "MaxProcs") && given <= 1e9) trace_.processors = static_cast<int>(given);
  }

  void add_part(LoggedJob job) {
    const auto [earlier, is_first] = parts_.try_emplace(job.id, job);
    if (is_first) {
      trace_.remarks.add("were preempted, whose parts count as one run", line_);
      return;
    }
    LoggedJob& whole = earlier->second;
    whole.run = std::max(whole.run, Seconds()) + std::max(job.run, Seconds());
    whole.processors = std::max(whole.processors, job.processors);
    whole.ending = job.ending;
  }

  Trace& trace_;
  long line_ = 0;
  Words words_;
  std::unordered_map<std::string, LoggedJob> parts_;
};

}  // namespace

void read_swf(std::string_view text, Trace& trace) {
  SwfReader reader(trace);
  trace.jobs.reserve(std::min<std::size_t>({most_jobs, text.size() / 36, std::ranges::count(text, '\n') + 1UL}));
  for_each_line(text, [&](long line, std::string_view row) { reader.read_line(line, row); });
  reader.join_parts();
}

}  // namespace joulecast
