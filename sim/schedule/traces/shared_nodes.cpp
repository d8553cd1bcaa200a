#include "sim/schedule/traces/shared_nodes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <queue>
#include <unordered_map>

#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

/// Clocks of a cluster differ, so that one job may seem to start just before the last has ended.
constexpr Seconds least_overlap(2);

/// Gives each node that a list names a number of its own.
class NodeNumbers {
 public:
  std::vector<int> of(std::string_view list) {
    nodes_.clear();
    while (!list.empty()) {
      std::size_t end = list.find_first_of(",[");
      while (end != std::string_view::npos && list[end] == '[') end = list.find_first_of(",[", list.find(']', end));
      expand("", list.substr(0, end), 0);
      list.remove_prefix(end == std::string_view::npos ? list.size() : end + 1);
    }
    return nodes_;
  }

  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  void expand(std::string done, std::string_view rest, int depth) {  // NOLINT(misc-no-recursion)
    const std::size_t open = rest.find('[');
    done += rest.substr(0, open);
    if (open == std::string_view::npos) {
      add(done, 0, 0, 0);
      return;
    }
    const std::size_t close = rest.find(']', open);
    if (close == std::string_view::npos || depth > 4) throw InputError("is not a list of nodes");
    const std::string_view after = rest.substr(close + 1);
    for (const char* at = &rest[open]; at < &rest[close];) {
      long first = 0;
      const char* const begin = at + 1;
      at = std::from_chars(begin, &rest[close], first).ptr;
      const int width = static_cast<int>(at - begin);
      long last = first;
      if (*at == '-') at = std::from_chars(at + 1, &rest[close], last).ptr;
      if (width == 0 || width > 9 || first < 0 || last < first || last - first >= most_nodes ||
          (*at != ',' && *at != ']')) {
        throw InputError("is not a list of nodes");
      }
      if (after.empty()) add(done, first, last, width);
      for (long i = first; i <= last && !after.empty(); ++i)
        expand(fmt::format("{}{:0{}}", done, i, width), after, depth + 1);
    }
  }

  /// A name is a stem and the number at its end, so that a range needs one look-up of the stem.
  void add(std::string stem, long first, long last, int width) {
    const std::size_t digits =
        std::min<std::size_t>(9 - width, stem.size() - (stem.find_last_not_of("0123456789") + 1));
    const long lead = digits == 0 ? 0 : std::stol(stem.substr(stem.size() - digits));
    stem.resize(stem.size() - digits);
    const long front = std::lround(std::pow(10, digits));
    auto& numbers = stems_[stem];
    for (long i = first, scale = std::lround(std::pow(10, width)); i <= last; ++i) {
      // With a 1 in front of all digits, so that n01 is not n1.
      while (scale <= i && width > 0) scale *= 10;
      const auto [found, is_new] = numbers.try_emplace((front + lead) * scale + i, count_);
      count_ += is_new ? 1 : 0;
      if (count_ > most_nodes || nodes_.size() >= most_nodes)
        throw InputError(fmt::format("is over the limit of {} nodes", most_nodes));
      nodes_.push_back(found->second);
    }
  }

  std::unordered_map<std::string, std::unordered_map<long, int>> stems_;
  int count_ = 0;
  std::vector<int> nodes_;
};

/// The time that one processor of a node has had the node for: the integral of 1 / (processors in use).
struct Node {
  Seconds since;
  Seconds per_processor;
  double processors = 0;

  Seconds change(Seconds now, double more) {
    if (processors > 1e-6) per_processor += (now - since) / processors;
    since = now;
    processors += more;
    return per_processor;
  }
};

struct Running {
  Seconds end;
  std::size_t job;
  std::vector<int> nodes;
  Seconds had_before;

  friend bool operator>(const Running& a, const Running& b) { return a.end > b.end; }
};

}  // namespace

void find_shared_nodes(Trace& trace, const std::vector<std::string_view>& node_lists) {
  std::vector<std::pair<Seconds, std::size_t>> starts;
  for (std::size_t i = 0; i < trace.jobs.size(); ++i) {
    const LoggedJob& job = trace.jobs[i];
    if (job.run > Seconds() && job.wait >= Seconds() && !node_lists[i].empty())
      starts.emplace_back(job.submit + job.wait, i);
  }
  std::ranges::sort(starts);
  trace.names_nodes = !starts.empty();
  NodeNumbers numbers;
  std::vector<Node> nodes;
  const auto change = [&](const Running& each, Seconds now, double sign) {
    const double processors = std::max(1.0, trace.jobs[each.job].processors / static_cast<double>(each.nodes.size()));
    Seconds sum;
    for (const int node : each.nodes) sum += nodes[node].change(now, sign * processors);
    return sum * processors / static_cast<double>(each.nodes.size());
  };
  std::priority_queue<Running, std::vector<Running>, std::greater<>> running;
  const auto end_until = [&](Seconds now) {
    for (; !running.empty() && running.top().end <= now; running.pop()) {
      LoggedJob& job = trace.jobs[running.top().job];
      const Seconds had = change(running.top(), running.top().end, -1) - running.top().had_before;
      if (job.run - had > std::min(least_overlap, job.run / 4)) job.share = static_cast<float>(had / job.run);
    }
  };
  for (const auto& [start, index] : starts) {
    end_until(start);
    Running each{start + trace.jobs[index].run, index, {}, {}};
    try {
      each.nodes = numbers.of(node_lists[index]);
    } catch (const InputError& error) {
      throw InputError(trace.place(trace.jobs[index].line),
                       fmt::format("NodeList: {} {}", in_quotes(node_lists[index]), error.what()));
    }
    nodes.resize(numbers.size());
    each.had_before = change(each, start, 1);
    running.push(std::move(each));
  }
  end_until(never);
  trace.nodes_seen = static_cast<int>(numbers.size());
}

}  // namespace joulecast
