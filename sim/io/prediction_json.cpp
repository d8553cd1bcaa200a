#include "sim/io/prediction_json.hpp"

#include <nlohmann/json.hpp>

#include "sim/io/option_keys.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

template <class T, class Visit>
void visit_tally(T& tally, const Visit& visit) {
  visit("flops", tally.flops.value);
  visit("bytes", tally.bytes.value);
  visit("messages", tally.messages);
  visit("message_bytes", tally.message_bytes.value);
  visit("switches", tally.switches);
}

template <class P, class Visit>
void visit_prediction(P& prediction, const Visit& visit) {
  visit("time_s", prediction.bill.time.value);
  visit("package_j", prediction.bill.package.value);
  visit("dram_j", prediction.bill.dram.value);
  visit("static_j", prediction.bill.static_part.value);
  visit("gpu_j", prediction.bill.gpu.value);
  visit("gpu_static_j", prediction.bill.gpu_static.value);
  visit("gpu_peak_w", prediction.bill.gpu_peak_power.value);
  visit("setup_time_s", prediction.bill.setup_time.value);
  visit("setup_j", prediction.bill.setup_energy.value);
  visit("waiting_j", prediction.bill.waiting_part.value);
  visit("waiting_share", prediction.bill.waiting_share);
  visit("low_clock_share", prediction.bill.low_clock_share);
  visit("wall_j", prediction.bill.wall.value);
  visit("peak_power_w", prediction.bill.peak_power.value);
  visit("exposed_nodes", prediction.bill.exposed_nodes);
  visit("useful_flops", prediction.useful_flops.value);
  visit("sampling_error", prediction.sampling_error);
  visit_tally(prediction.tally, visit);
}

template <class S, class Visit>
void visit_socket(S& socket, const Visit& visit) {
  visit("package_j", socket.package.value);
  visit("dram_j", socket.dram.value);
  visit("mean_clock_hz", socket.mean_clock.value);
  visit("gpu_dynamic_j", socket.gpu.value);
}

auto writer(Json& object) {
  return [&object](const char* key, auto value) { object[key] = value; };
}

auto reader(const Json& object) {
  return [&object](const char* key, auto& value) { object.at(key).get_to(value); };
}

}  // namespace

void add_json(Json& object, const Tally& tally) { visit_tally(tally, writer(object)); }

void add_json(Json& object, const Prediction& prediction) {
  object["energy_j"] = prediction.bill.energy().value;
  visit_prediction(prediction, writer(object));
  if (prediction.residual) object["residual"] = *prediction.residual;
  for (const Watts power : prediction.bill.power) object["power_w"].push_back(power.value);
  Json& sockets = object["sockets"];
  for (const SocketEnergy& socket : prediction.bill.sockets) visit_socket(socket, writer(sockets.emplace_back()));
}

Prediction prediction_from_json(const Json& object) {
  Prediction prediction;
  visit_prediction(prediction, reader(object));
  if (object.contains("residual")) prediction.residual = object.at("residual").get<double>();
  if (object.contains("group")) {
    const auto bytes = [&](const char* key) {
      return Bytes(object.at(key).is_null() ? 0 : object.at(key).get<double>());
    };
    prediction.tuned = {object.at("group"), bytes("extra_memory_bytes"), bytes("row_chunk_bytes"),
                        bytes("column_chunk_bytes")};
  }
  if (object.contains("iterations_source")) {
    prediction.iterations = {object.at("iterations"),
                             parse_iteration_source(object.at("iterations_source").get<std::string>())};
  }
  for (const double power : object.at("power_w")) prediction.bill.power.emplace_back(power);
  for (const Json& socket : object.at("sockets")) visit_socket(prediction.bill.sockets.emplace_back(), reader(socket));
  return prediction;
}

}  // namespace joulecast
