#include "sim/sweep/study.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/sweep/search.hpp"

namespace joulecast {
namespace {

class Runner {
 public:
  Runner(const Scenario& scenario, const StudyOptions& options)
      : scenario_(scenario), options_(options), study_{scenario.goal} {
    for (const Case& each : scenario.cases) {
      rows_.emplace(each, rows_.size());
      twins_.push_back(each.unthrottled());
    }
  }

  Study run() {
    if (options_.best_only) {
      search();
    } else {
      std::vector<Case> cases = scenario_.cases;
      if (study_.goal.limits.slowdown || !study_.goal.mix.empty()) cases.append_range(twins_);
      simulate(options_.name, cases);
    }
    std::ranges::sort(study_.results, {}, &Result::index);
    if (study_.interruption == 0) conclude();
    return std::move(study_);
  }

 private:
  /// Twins first: their times bound those of all their caps and clocks.
  void search() {
    Search search(scenario_, study_.simulated);
    simulate(options_.name + ", no cap", search.in_order(twins_), &search);
    search.settle_fastest();
    simulate(options_.name, search.in_order(scenario_.cases), &search);
  }

  void conclude() {
    study_.choices = choose(study_.results, study_.simulated, study_.goal);
    study_.mixes = choose_for_mix(study_.results, study_.simulated, study_.goal);
    std::vector<Case> plain;
    for (const Choice& choice : study_.choices) {
      if (!choice.best || !choice.had_a_choice()) continue;
      plain.push_back(plain_case(study_.results[*choice.best].asked));
      // A plain row that was skipped stays so, and is now simulated as a reference.
      if (find_figures(study_.simulated, plain.back()) == nullptr) study_.simulated.erase(plain.back());
    }
    rows_.clear();
    simulate(options_.name + ", plain", plain);
  }

  void simulate(const std::string& stage, std::vector<Case> cases, Search* search = nullptr) {
    std::set<Case> seen;
    std::erase_if(cases,
                  [&](const Case& each) { return study_.simulated.contains(each) || !seen.insert(each).second; });
    if (cases.empty() || study_.interruption != 0) return;
    const auto keep = [&](const Result& result) {
      study_.simulated.emplace(result.asked, result);
      const auto row = rows_.find(result.asked);
      if (search != nullptr) search->learn(result, row != rows_.end());
      if (row == rows_.end()) return;
      study_.results.emplace_back(result).index = row->second;
      options_.keep(study_.results.back());
    };
    const auto show = [&](const Progress& progress) { options_.workers.show(stage, progress); };
    const auto veto = [&](const Case& asked) -> std::optional<std::string> {
      if (search == nullptr || search->can_win(asked)) return std::nullopt;
      return skipped_status;
    };
    study_.interruption = run_sweep(cases, options_.fidelity, options_.workers.jobs, keep, show, veto);
  }

  const Scenario& scenario_;
  const StudyOptions& options_;
  Study study_;
  std::map<Case, std::size_t> rows_;
  std::vector<Case> twins_;  // of each row, without cap and set clock
};

}  // namespace

const Result* Study::plain(const Choice& choice) const {
  return choice.best && choice.had_a_choice() ? find_figures(simulated, plain_case(results[*choice.best].asked))
                                              : nullptr;
}

Study run_study(const Scenario& scenario, const StudyOptions& options) { return Runner(scenario, options).run(); }

}  // namespace joulecast
