// Batsim's workloads, of versions 4 and 5.
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/schedule/traces/trace.hpp"

namespace joulecast {
namespace {

namespace json = simdjson::ondemand;

constexpr int deepest_sequence = 32;

struct Profile {
  long line = 0;
  std::string type{};
  double delay = -1;
  std::vector<double> flops{};
  std::vector<double> bytes{};
  std::vector<std::string> sequence{};
  double repeat = 1;
  bool fails = false;
  std::unordered_map<int, Seconds> times{};  // by the number of nodes; negative where it cannot be timed
};

class BatsimReader {
 public:
  BatsimReader(const TraceFile& file, Trace& trace) : file_(file), trace_(trace) {}

  void read(std::string& text) {
    text.erase(0, text.size() - without_byte_order_mark(text).size());
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    seen_ = text.data();
    json::parser parser;
    json::document document;
    try {
      document = parser.iterate(text.data(), text.size(), text.capacity());
      for (json::field field : document.get_object()) read_section(key_of(field), field.value());
    } catch (const simdjson::simdjson_error& error) {
      fail(fmt::format("not a Batsim workload from here on: {}", error.what()));
    }
    if (trace_.jobs.empty()) throw InputError(trace_.place(1), R"(there is no list of "jobs")");
    std::erase_if(trace_.jobs, [&](const LoggedJob& job) {
      const bool is_timed = time_of(trace_.queues[job.queue], job, 0) >= Seconds();
      if (!is_timed) trace_.skipped.add("its profile is no delay, parallel task or sequence of those", job.line);
      return !is_timed;
    });
    for (LoggedJob& job : trace_.jobs) {
      job.run = time_of(trace_.queues[job.queue], job, 0);
      const Profile& profile = profiles_[trace_.queues[job.queue]];
      if (profile.fails) job.ending = Ending::failed;
      if (has_tasks_ && profile.delay < 0)
        trace_.remarks.add("are timed by the platform's flop rate and bandwidth", job.line);
      if (job.requested > Seconds() && job.run > job.requested) {  // Batsim kills it
        job.run = job.requested;
        job.ending = Ending::timed_out;
      }
    }
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(trace_.place(line_), cause); }

  /// Also follows the line.
  std::string_view key_of(json::field& field) {
    line_ += std::count(seen_, field.key().raw(), '\n');
    seen_ = field.key().raw();
    return field.unescaped_key().value();
  }

  static std::string text_of(json::value value) {
    if (value.type() == json::json_type::string) return std::string(value.get_string().value());
    return std::to_string(value.get_int64().value());
  }

  static std::vector<double> numbers_of(json::value value) {
    if (value.type() != json::json_type::array) return {value.get_double()};
    std::vector<double> numbers;
    for (auto each : value.get_array()) numbers.push_back(each.get_double());
    return numbers;
  }

  int node_count(json::value value) const {
    const double count = value.get_double();
    if (count < 0 || count > 1e9 || count != std::floor(count)) fail(fmt::format("{} is not a number of nodes", count));
    return static_cast<int>(count);
  }

  void read_section(std::string_view key, json::value value) {
    if (key == "nb_res") {
      if (const int nodes = node_count(value); nodes > 0 && nodes <= most_nodes) trace_.nodes = nodes;
    } else if (key == "jobs") {
      for (json::object job : value.get_array()) read_job(job);
    } else if (key == "profiles") {
      for (json::field field : value.get_object()) {
        const std::string name(key_of(field));
        profiles_[name] = read_profile(field.value());
      }
    }
  }

  void read_job(json::object& object) {
    LoggedJob job;
    job.queue = -1;
    for (json::field field : object) {
      const std::string_view key = key_of(field);
      if (job.line == 0) job.line = line_;
      if (key == "id") job.id = text_of(field.value());
      if (key == "subtime") job.submit = Seconds(field.value().get_double());
      if (key == "res") job.nodes = node_count(field.value());
      if (key == "walltime" && !field.value().is_null()) job.requested = Seconds(field.value().get_double());
      if (key == "profile") job.queue = trace_.queue_named(text_of(field.value()));
    }
    if (job.id.empty() || job.queue < 0) fail(R"(the job needs an "id" and a "profile")");
    trace_.add(std::move(job));
  }

  Profile read_profile(json::value value) {
    Profile profile{line_};
    for (json::field field : value.get_object()) {
      const std::string_view key = key_of(field);
      if (key == "type") profile.type = text_of(field.value());
      if (key == "delay") profile.delay = field.value().get_double();
      if (key == "cpu") profile.flops = numbers_of(field.value());
      if (key == "com") profile.bytes = numbers_of(field.value());
      if (key == "repeat") profile.repeat = field.value().get_double();
      if (key == "ret") profile.fails = field.value().get_int64() != 0;
      if (key != "seq") continue;
      for (auto name : field.value().get_array()) profile.sequence.push_back(text_of(name.value()));
    }
    return profile;
  }

  /// A parallel task takes as long as its busiest processor or link.
  [[nodiscard]] Seconds task_time(const Profile& profile, int nodes, double part, bool is_uniform) const {
    const auto most = [](const std::vector<double>& values) { return values.empty() ? 0 : std::ranges::max(values); };
    double bytes = most(profile.bytes) * (nodes - 1);
    if (!is_uniform && !profile.bytes.empty()) {
      const auto count = static_cast<std::size_t>(std::lround(std::sqrt(profile.bytes.size())));
      if (count * count != profile.bytes.size())
        throw InputError(trace_.place(profile.line), R"("com" is not a square matrix)");
      std::vector<double> traffic(2 * count);  // out of each node, then into each
      for (std::size_t i = 0; i < profile.bytes.size(); ++i) {
        if (i / count == i % count) continue;
        traffic[i / count] += profile.bytes[i];
        traffic[count + i % count] += profile.bytes[i];
      }
      bytes = most(traffic);
    }
    return part * std::max(Flops(most(profile.flops)) / file_.node_rate, Bytes(bytes) / file_.node_bandwidth);
  }

  Seconds time_of(const std::string& name, const LoggedJob& job, int depth) {  // NOLINT(misc-no-recursion)
    const auto found = profiles_.find(name);
    if (found == profiles_.end()) {
      throw InputError(trace_.place(job.line), fmt::format(R"({} is not under "profiles"; add it)", in_quotes(name)));
    }
    Profile& profile = found->second;
    const std::string& type = profile.type;
    const auto refuse = [&](const char* cause) {
      throw InputError(trace_.place(profile.line), in_quotes(name) + cause);
    };
    if (type == "delay" || type == "DelayProfile") {
      if (profile.delay < 0) refuse(R"( needs a "delay" of at least 0)");
      return Seconds(profile.delay);
    }
    if (const auto known = profile.times.find(job.nodes); known != profile.times.end()) return known->second;
    Seconds time(-1);
    if (type == "composed" || type == "SequentialCompositionProfile") {
      if (depth == deepest_sequence) refuse(" holds itself, or sequences over 32 deep");
      std::vector<Seconds> parts{Seconds()};
      for (const std::string& part : profile.sequence) parts.push_back(time_of(part, job, depth + 1));
      if (std::ranges::min(parts) >= Seconds())
        time = profile.repeat * std::accumulate(parts.begin(), parts.end(), Seconds());
    } else if (const bool is_total = type == "parallel_homogeneous_total",
               is_uniform = is_total || type == "parallel_homogeneous" || type == "ParallelTaskHomogeneousProfile";
               is_uniform || type == "parallel" || type == "ParallelTaskProfile") {
      time = task_time(profile, job.nodes, is_total ? 1.0 / std::max(1, job.nodes) : 1, is_uniform);
      has_tasks_ = true;
    }
    return profile.times[job.nodes] = time;
  }

  const TraceFile& file_;
  Trace& trace_;
  const char* seen_ = nullptr;
  long line_ = 1;
  bool has_tasks_ = false;
  std::unordered_map<std::string, Profile> profiles_;
};

}  // namespace

void read_batsim(std::string& text, const TraceFile& file, Trace& trace) { BatsimReader(file, trace).read(text); }

}  // namespace joulecast
