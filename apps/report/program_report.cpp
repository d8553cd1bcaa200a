#include "apps/program_result.hpp"
#include "apps/report/page.hpp"
#include "apps/report/report.hpp"

namespace joulecast {

std::string program_report(const ProgramResult& result, const ProgramPrediction& predicted) {
  nlohmann::ordered_json data = {{"run", json_of(result.record())},
                                 {"calls", page_table(result.call_records())},
                                 {"sockets", page_table(result.socket_records())},
                                 {"caveats", caveats(result, predicted)}};
  data["platforms"].push_back(page_platform(result.platform));
  for (const Watts power : predicted.prediction.bill.power) data["run"]["power"].push_back(power.value);
  return report_page(result.name, headline(result, predicted), data, assets::program_script);
}

}  // namespace joulecast
