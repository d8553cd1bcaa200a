// Job logs, as they were written; docs/traces.md describes them. Readers throw InputError with file and line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/time_stamps.hpp"
#include "sim/schedule/job.hpp"

namespace joulecast {

inline constexpr std::size_t most_jobs = 5'000'000;
inline constexpr Seconds longest_span = 50 * 366 * day;

/// A negative value is not known.
struct LoggedJob {
  std::string id;
  long line = 0;
  Seconds submit{-1};
  Seconds wait{-1};
  Seconds run{-1};
  Seconds requested{-1};
  Joules energy{-1};  // of its whole nodes
  int processors = -1;
  int nodes = -1;
  int queue = 0;
  float share = 1;  // of its nodes, where other jobs ran on them too
  Ending ending = Ending::completed;
};

/// How many jobs each remark holds for.
class Counts {
 public:
  struct Count {
    long jobs = 0;
    long first_line = 0;
  };

  void add(std::string_view remark, long line);
  [[nodiscard]] const auto& all() const { return counts_; }
  [[nodiscard]] long total() const;

 private:
  std::map<std::string, Count, std::less<>> counts_;
};

struct Trace {
  std::string name;
  std::vector<LoggedJob> jobs;      // by submission, with ties in the file's order
  std::optional<Instant> origin;    // from which submissions count
  std::optional<int> nodes;         // of the machine
  std::optional<int> processors;    // likewise
  int nodes_seen = 0;               // that the log names, or else has in use at once; 0 if it does not tell
  int widest = 0;                   // the most processors of a job
  bool counts_nodes = false;        // for every job
  bool names_nodes = false;         // so that each job's `share` is known
  std::vector<std::string> queues;  // partitions, queue numbers or profiles
  Counts skipped;
  Counts remarks;

  /// Its index, after adding it if it is new.
  int queue_named(std::string_view queue);
  void add(LoggedJob job);
  [[nodiscard]] std::string place(long line) const;

 private:
  std::map<std::string, int, std::less<>> queue_indices_;
};

/// What a scenario says about a trace.
struct TraceFile {
  std::filesystem::path path;
  std::string place;  // of its key
  TimeZone zone;
  FlopsPerSecond node_rate;  // these two time Batsim's parallel tasks
  BytesPerSecond node_bandwidth;
  std::vector<std::string> partitions{};
  std::optional<Instant> from{};
  std::optional<Instant> to{};
};

/// Of any format. The first job is submitted at 0, and all have a run time and a size.
Trace read_trace(const TraceFile& file);

/// The highest sum that changes at their times reach.
double most_at_once(std::vector<std::pair<Seconds, double>> changes);

/// The complaint about a name that is not among the queues.
std::string unknown_queue(const std::string& name, std::span<const std::string> queues);

void read_swf(std::string_view text, Trace& trace);
void read_sacct(std::string_view text, const TimeZone& zone, Trace& trace);
void read_batsim(std::string& text, const TraceFile& file, Trace& trace);

}  // namespace joulecast
