// The output of sacct --parsable2.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "sim/io/csv_rows.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"
#include "sim/schedule/traces/shared_nodes.hpp"

namespace joulecast {
namespace {

enum Column : std::uint8_t {
  id,
  raw_id,
  state,
  submit,
  start,
  end,
  elapsed,
  raw_elapsed,
  limit,
  raw_limit,
  nodes,
  allocated_nodes,
  cpus,
  allocated_cpus,
  resources,
  energy,
  raw_energy,
  partition,
  node_list,
  eligible,
  columns
};

constexpr std::array<std::string_view, columns> titles = {"JobID",
                                                          "JobIDRaw",
                                                          "State",
                                                          "Submit",
                                                          "Start",
                                                          "End",
                                                          "Elapsed",
                                                          "ElapsedRaw",
                                                          "Timelimit",
                                                          "TimelimitRaw",
                                                          "NNodes",
                                                          "AllocNodes",
                                                          "NCPUS",
                                                          "AllocCPUS",
                                                          "AllocTRES",
                                                          "ConsumedEnergy",
                                                          "ConsumedEnergyRaw",
                                                          "Partition",
                                                          "NodeList",
                                                          "Eligible"};

constexpr std::array free_texts = {"JobName",       "Constraints", "Comment",    "AdminComment",
                                   "SystemComment", "WorkDir",     "SubmitLine", "Extra"};

constexpr const char* how_to_export =
    "export with: sacct -a -X -P -S DATE -o JobID,State,Submit,Start,End,Elapsed,Timelimit,NNodes,NCPUS,"
    "ConsumedEnergyRaw,Partition,NodeList";

bool is_title(std::string_view cell) {
  return cell.size() >= 5 && (same_word(cell, titles[id]) || same_word(cell, titles[raw_id]));
}

/// A number that may end in K, M, G, T or P, for powers of `base`.
double parse_scaled(std::string_view text, double base) {
  const std::size_t power = std::string_view("KMGTP").find(text.back()) + 1;
  const std::string_view digits = text.substr(0, text.size() - (power > 0 ? 1 : 0));
  double number = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), number);
  if (read.ec != std::errc() || read.ptr != digits.end() || !std::isfinite(number) || number < 0) {
    throw InputError(in_quotes(text) + " is not a number");
  }
  return power == 0 ? number : number * std::pow(base, power);
}

/// [D-]HH:MM:SS, or MM:SS.
Seconds parse_span(std::string_view text) {
  const std::size_t dash = text.find('-');
  double seconds = 0;
  int parts = 0;
  for (std::string_view rest = text.substr(dash + 1); !rest.empty(); ++parts) {
    const std::string_view part = rest.substr(0, rest.find(':'));
    seconds = 60 * seconds + (part.empty() ? NAN : parse_scaled(part, 1));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  }
  if (parts < (dash == std::string_view::npos ? 2 : 3) || parts > 3 || dash == 0 || std::isnan(seconds)) {
    throw InputError(in_quotes(text) + " is not a time such as 1-12:00:00");
  }
  return Seconds(seconds) + (dash == std::string_view::npos ? 0 : parse_scaled(text.substr(0, dash), 1)) * day;
}

class SacctReader {
 public:
  SacctReader(const TimeZone& zone, Trace& trace) : zone_(zone), trace_(trace) { positions_.fill(-1); }

  void read_row(long line, std::vector<std::string_view>& cells) {
    line_ = line;
    if (std::ranges::all_of(cells, &std::string_view::empty)) return;
    const bool may_be_header = width_ == 0 || cells.front() == first_title_;
    if (may_be_header && cells.size() > 1 && std::ranges::any_of(cells, is_title)) {
      read_header(cells);
      return;
    }
    if (width_ == 0) return;
    if (cells.size() < width_) {
      trace_.skipped.add("its row is cut short", line);
      return;
    }
    cells.size() == width_ ? pick(cells, {}) : realign(cells);
    read_job();
  }

  void finish() {
    if (width_ == 0)
      throw InputError(trace_.place(1), fmt::format("no header has JobID between separators; {}", how_to_export));
    trace_.origin = Instant();
    find_shared_nodes(trace_, node_lists_);
  }

 private:
  void read_header(const std::vector<std::string_view>& cells) {
    width_ = cells.size();
    first_title_ = cells.front();
    for (int column = 0; column < columns; ++column) {
      const auto found =
          std::ranges::find_if(cells, [&](std::string_view cell) { return same_word(cell, titles[column]); });
      positions_[column] = found == cells.end() ? -1 : static_cast<int>(found - cells.begin());
    }
    free_text_.clear();
    for (int position = 0; position < std::ssize(cells); ++position) {
      if (std::ranges::any_of(free_texts, [&](const char* title) { return same_word(cells[position], title); }))
        free_text_.push_back(position);
    }
    const auto require = [&](std::initializer_list<Column> any) {
      if (std::ranges::any_of(any, [&](Column column) { return positions_[column] >= 0; })) return;
      throw InputError(trace_.place(line_),
                       fmt::format("the column {} is missing; {}", titles[*any.begin()], how_to_export));
    };
    require({submit, start});
    require({elapsed, raw_elapsed, end});
    if (positions_[elapsed] < 0 && positions_[raw_elapsed] < 0) require({start});
    require({nodes, allocated_nodes, resources, cpus, allocated_cpus});
  }

  /// `extras` are positions in the header, and how many separators the text there holds.
  void pick(const std::vector<std::string_view>& cells, std::initializer_list<std::pair<int, int>> extras) {
    for (int column = 0; column < columns; ++column) {
      int position = positions_[column];
      for (const auto& [at, count] : extras) position += at < positions_[column] ? count : 0;
      row_[column] = position < 0 ? "" : cells[position];
    }
  }

  /// sacct quotes nothing, and free text may hold the separator. The reading holds in which the other fields look
  /// right.
  void realign(const std::vector<std::string_view>& cells) {
    const auto all_are = [&](std::initializer_list<Column> some, const auto& suits) {
      return std::ranges::all_of(some, [&](Column column) { return positions_[column] < 0 || suits(row_[column]); });
    };
    const auto is_count = [](std::string_view cell) {
      return !cell.empty() && cell.find_first_not_of("0123456789K") == std::string_view::npos;
    };
    const auto is_time = [&](std::string_view cell) {
      return read_stamp(cell) || cell == "Unknown" || cell == "None" || (cell.size() == 10 && is_count(cell));
    };
    const int extra = static_cast<int>(cells.size() - width_);
    for (const int first : free_text_) {
      for (const int second : free_text_) {
        for (int count = extra; count >= 0 && extra < 100; --count) {
          pick(cells, {{first, count}, {second, extra - count}});
          if (all_are({submit, start, end, eligible}, is_time) &&
              all_are({id}, [&](std::string_view cell) { return is_count(cell.substr(0, 1)); }) &&
              all_are({raw_id, raw_elapsed, nodes, cpus},
                      [&](std::string_view cell) { return is_count(cell.substr(0, cell.find('.'))); }))
            return;
        }
      }
    }
    throw InputError(
        trace_.place(line_),
        fmt::format("the row has {} fields and the header {}; remove the row, or export without fields of free text",
                    cells.size(), width_));
  }

  /// Of the first of the columns that has a value. Words such as Unknown, UNLIMITED and Partition_Limit are none.
  template <class Parser>
  [[nodiscard]] auto first_of(std::initializer_list<Column> any, const Parser& parser) const {
    constexpr std::array words = {"", "Unknown", "None", "UNLIMITED", "Partition_Limit", "INVALID"};
    using Value = std::optional<decltype(parser(""))>;
    for (const Column column : any) {
      const std::string_view cell = row_[column];
      const bool is_word = cell.empty() || cell.front() > '9';
      if (is_word && std::ranges::any_of(words, [&](const char* word) { return same_word(cell, word); })) continue;
      try {
        return Value(parser(cell));
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", trace_.place(line_), titles[column]), error.what());
      }
    }
    return Value();
  }

  [[nodiscard]] double number(std::initializer_list<Column> any, double base) const {
    return first_of(any, [&](std::string_view cell) { return parse_scaled(cell, base); }).value_or(-1);
  }

  [[nodiscard]] int count(Column one, Column other, std::string_view key) const {
    double found = number({one, other}, 1024);
    if (const std::string list = found < 0 ? "," + std::string(row_[resources]) : ""; list.contains(key)) {
      found = std::strtod(&list[list.find(key) + key.size()], nullptr);
    }
    return found >= 0 ? static_cast<int>(std::min(found, 1e9)) : -1;
  }

  [[nodiscard]] std::optional<Moments> moments(Column column) const {
    return first_of({column}, [&](std::string_view cell) {
      if (cell.size() == 10 &&
          cell.find_first_not_of("0123456789") == std::string_view::npos) {  // SLURM_TIME_FORMAT=%s
        const Instant instant{Seconds(parse_scaled(cell, 1))};
        return Moments{instant, instant, true};
      }
      const auto stamp = read_stamp(cell);
      if (!stamp || !stamp->has_time || stamp->is_ambiguous) {
        throw InputError(in_quotes(cell) + " is not a clear time; export with SLURM_TIME_FORMAT=standard");
      }
      const Moments found = moments_of(*stamp, zone_);
      if (!found.exist) {
        throw InputError(
            fmt::format(R"(the clocks of {} skip {}; give the log's zone, as in "jobs: {{file: ..., timezone: UTC}}")",
                        zone_.name(), in_quotes(cell)));
      }
      return found;
    });
  }

  void read_job() {
    const std::string_view job_id = row_[id].empty() ? row_[raw_id] : row_[id];
    if (const std::size_t dot = job_id.find('.'); dot != std::string_view::npos) {
      read_step(job_id, dot);
      return;
    }
    const auto is = [&](std::string_view word) { return same_word(row_[state].substr(0, word.size()), word); };
    LoggedJob job{std::string(job_id), line_};
    job.run = Seconds(number({raw_elapsed}, 1));
    if (job.run < Seconds()) job.run = first_of({elapsed}, parse_span).value_or(job.run);
    const auto started = moments(start);
    const auto ended = moments(end);
    if (is("PENDING") || same_word(row_[node_list], "None assigned") || (positions_[start] >= 0 && !started) ||
        (is("CANCELLED") && job.run == Seconds() && row_[node_list].empty())) {
      trace_.skipped.add("never started", line_);
      return;
    }
    if (is("RUNNING") || is("SUSPENDED") || (positions_[end] >= 0 && !ended)) {
      trace_.skipped.add("still running", line_);
      return;
    }
    place_in_time(job, positions_[submit] >= 0 ? moments(submit) : started, started, ended);
    job.requested = number({raw_limit}, 1) * minute;
    if (job.requested < Seconds()) job.requested = first_of({limit}, parse_span).value_or(Seconds(-1));
    job.nodes = count(nodes, allocated_nodes, ",node=");
    job.processors = count(cpus, allocated_cpus, ",cpu=");
    job.energy = Joules(number({raw_energy, energy}, 1000));
    job.queue = trace_.queue_named(row_[partition]);
    if (!row_[state].empty() && !is("COMPLETED")) job.ending = Ending::killed;
    if (is("FAILED")) job.ending = Ending::failed;
    if (is("TIMEOUT")) job.ending = Ending::timed_out;
    if (positions_[submit] < 0) trace_.remarks.add("have no Submit, and arrive when they started", line_);
    if (row_[eligible] > row_[submit] && row_[eligible].size() == row_[submit].size()) {
      trace_.remarks.add("were held at first, by a dependency or the like, and are not held here", line_);
    }
    trace_.add(std::move(job));
    node_lists_.push_back(row_[node_list]);
  }

  /// Where the clocks went back, the order of the three times and the job's length tell which hour is meant.
  void place_in_time(LoggedJob& job, std::optional<Moments> submitted, std::optional<Moments> started,
                     std::optional<Moments> ended) {
    if (!submitted) return;
    job.submit = submitted->first.since_1970;
    if (!started) return;
    const bool end_is_clear = ended && ended->first == ended->second && job.run >= Seconds();
    const bool is_later =
        started->first < submitted->first || (end_is_clear && ended->first - started->second >= job.run);
    const Instant begin = is_later ? started->second : started->first;
    if (begin < submitted->first)
      trace_.remarks.add("started before their submission, and count as started at it", line_);
    job.wait = std::max(begin - submitted->first, Seconds());
    if (job.run < Seconds() && ended) job.run = (ended->first < begin ? ended->second : ended->first) - begin;
  }

  /// A step that spans all of a job's nodes and time has the job's energy.
  void read_step(std::string_view step_id, std::size_t dot) {
    if (trace_.jobs.empty()) return;
    LoggedJob& job = trace_.jobs.back();
    const bool spans_job = step_id.substr(dot) == ".extern" || (step_id.substr(dot) == ".batch" && job.nodes == 1);
    if (spans_job && job.id == step_id.substr(0, dot) && job.energy <= Joules())
      job.energy = Joules(number({raw_energy, energy}, 1000));
  }

  TimeZone zone_;
  Trace& trace_;
  long line_ = 0;
  std::size_t width_ = 0;
  std::string first_title_;
  std::vector<int> free_text_;
  std::array<int, columns> positions_{};
  std::array<std::string_view, columns> row_;
  std::vector<std::string_view> node_lists_;
};

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace

void read_sacct(std::string_view text, const TimeZone& zone, Trace& trace) {
  const char separator = find_separator(text, [](std::span<const CsvRow> rows) {
                           return std::ranges::any_of(rows, [](const CsvRow& row) {
                             return row.cells.size() > 1 && std::ranges::any_of(row.cells, is_title);
                           });
                         }).value_or('|');
  SacctReader reader(zone, trace);
  std::vector<std::string_view> cells;
  // With another separator, or a header in quotes, the file has been through a spreadsheet.
  const bool is_csv = separator != '|' || without_byte_order_mark(text).starts_with('"');
  const std::vector<CsvRow> rows = is_csv ? split_rows(text, separator, text.size()) : std::vector<CsvRow>();
  for (const CsvRow& row : rows) {
    cells.assign(row.cells.begin(), row.cells.end());
    reader.read_row(row.line, cells);
  }
  for_each_line(is_csv ? "" : text, [&](long line, std::string_view row) {
    cells.clear();
    for (std::size_t from = 0; from <= row.size();) {
      const std::size_t to = std::min(row.find('|', from), row.size());
      cells.push_back(trimmed(row.substr(from, to - from)));
      from = to + 1;
    }
    reader.read_row(line, cells);
  });
  reader.finish();
}

}  // namespace joulecast
