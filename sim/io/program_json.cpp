#include "sim/io/program_json.hpp"

#include <nlohmann/json.hpp>

#include "sim/io/prediction_json.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

template <class P, class Visit>
void visit_figures(P& figures, const Visit& visit) {
  visit("exit_status", figures.exit_status);
  visit("host_ratio", figures.host_ratio);
  visit("blas_s", figures.blas.value);
  visit("other_s", figures.other_computation.value);
  visit("asleep_s", figures.asleep.value);
  visit("ended_s", figures.ended.value);
  visit("memory_bytes", figures.memory.value);
}

std::string text_of(const Json& object) { return object.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string to_json(const ProgramRequest& request) {
  const ProgramRun& run = request.run;
  return text_of({{"ranks", run.ranks},
                  {"cap", cap_word(run.throttle)},
                  {"clock", clock_word(run.throttle)},
                  {"host_ratio", run.host_ratio ? Json(*run.host_ratio) : Json()},
                  {"skips_blas", run.skips_blas},
                  {"allows_missing", run.allows_missing},
                  {"platform_file", request.platform_file},
                  {"preload", request.preload}});
}

ProgramRequest program_request_from_json(std::string_view text) {
  const Json object = Json::parse(text);
  const Json& ratio = object.at("host_ratio");
  return {
      {object.at("ranks"),
       {parse_power_cap(object.at("cap").get<std::string>()), parse_frequency(object.at("clock").get<std::string>())},
       ratio.is_null() ? std::nullopt : std::optional(ratio.get<double>()),
       object.at("skips_blas"),
       object.at("allows_missing")},
      object.at("platform_file"),
      object.at("preload")};
}

std::string to_json(const ProgramAnswer& answer) {
  if (const auto* failure = std::get_if<ProgramFailure>(&answer))
    return text_of({{"cause", failure->cause}, {"is_bad_input", failure->is_bad_input}});
  const auto& figures = std::get<ProgramPrediction>(answer);
  Json object = {{"calls", Json::array()}};
  add_json(object, figures.prediction);
  visit_figures(figures, [&](const char* key, auto value) { object[key] = value; });
  for (const CallTime& each : figures.calls) object["calls"].push_back({each.name, each.calls, each.time.value});
  return text_of(object);
}

ProgramAnswer program_answer_from_json(std::string_view text) {
  const Json object = Json::parse(text);
  if (object.contains("cause")) return ProgramFailure{object.at("cause"), object.at("is_bad_input")};
  ProgramPrediction figures;
  figures.prediction = prediction_from_json(object);
  visit_figures(figures, [&](const char* key, auto& value) { object.at(key).get_to(value); });
  for (const Json& each : object.at("calls"))
    figures.calls.push_back({each[0], each[1], Seconds(each[2].get<double>())});
  return figures;
}

}  // namespace joulecast
