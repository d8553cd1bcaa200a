#include "apps/advice.hpp"
#include "apps/report/page.hpp"
#include "apps/report/report.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

Json page_advice(const Advice& advice) {
  return {{"question", advice.question},
          {"answer", advice.answer},
          {"remarks", advice.remarks},
          {"commands", advice.commands}};
}

/// Its row, with its power over time.
Json page_run(const Result& result) {
  Json run = json_of(result_record(result));
  for (const Watts power : result.predicted().bill.power) run["power"].push_back(power.value);
  return run;
}

Json page_choice(const Study& study, const Choice& choice) {
  Json object = page_advice(advise(study, choice));
  object["rows"] = choice.rows;
  // Where no row is within the limits, the charts are about the one with the best score.
  object["leader"] = page_run(study.results[choice.best.value_or(choice.rows.front())]);
  if (const Result* plain = study.plain(choice)) object["plain"] = page_run(*plain);
  return object;
}

}  // namespace

std::string sweep_report(const std::string& name, const Study& study) {
  std::vector<Record> records(study.results.size());
  std::ranges::transform(study.results, records.begin(), result_record);
  Json data = {{"results", page_table(records)},
               {"caveats", caveats(study.results)},
               {"choices", Json::array()},
               {"mixes", Json::array()},
               {"platforms", Json::array()}};
  for (const Platform* platform : platforms_of(study.results)) data["platforms"].push_back(page_platform(*platform));
  std::string answer = "No configuration can run; the table says why.";
  std::tuple<bool, bool, int> largest;
  for (const Choice& choice : study.choices) {
    data["choices"].push_back(page_choice(study, choice));
    const std::tuple size(choice.problem.n_per_rank == 0, choice.problem.task != Task::sparse_product,
                          choice.problem.n);
    if (size <= largest) continue;
    largest = size;
    data["first_choice"] = data["choices"].size() - 1;
    answer = data["choices"].back()["answer"];
  }
  for (const MixChoice& mix : study.mixes) {
    data["mixes"].emplace_back(page_advice(advise(study, mix)))["settings"] = page_table(mix_records({&mix, 1}));
  }
  if (!study.mixes.empty()) answer = data["mixes"].front()["answer"];
  return report_page(name, answer, data, assets::sweep_script);
}

}  // namespace joulecast
