#include "sim/io/platform_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/stlemitter.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "sim/io/files.hpp"
#include "sim/io/values.hpp"
#include "sim/io/yaml_file.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

constexpr int max_bases = 16;

fs::path bundled_folder() { return program_folder().parent_path() / "share/joulecast/platforms"; }

/// What may follow `prefix` in a parameter's key, up to the next point.
std::vector<std::string> names_under(const std::string& prefix) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters()) {
    if (!parameter.key.starts_with(prefix)) continue;
    const std::string rest = parameter.key.substr(prefix.size());
    const std::string name = rest.substr(0, rest.find('.'));
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names;
}

/// A list of two values, the lower first.
template <class Parser>
auto read_range(const YamlValue& entry, const Parser& parser) {
  const std::vector<YamlValue> ends = entry.items();
  if (ends.size() != 2 || ends[0].parse(parser) > ends[1].parse(parser)) entry.fail("expected [lowest, highest]");
  return std::pair(ends[0].parse(parser), ends[1].parse(parser));
}

const std::array<std::string, 4> range_names = {"ranks", "n", "sides", "gpu_sides"};
constexpr std::array range_fields = {&Calibration::ranks, &Calibration::n, &Calibration::sides,
                                     &Calibration::gpu_sides};

Calibration read_calibration(const YamlValue& entry) {
  const std::vector<YamlValue> ranges = entry.entries(range_names);
  if (ranges.size() < 2 || find_entry(ranges, "ranks") == nullptr) entry.fail(R"(needs "ranks", and "n" or "sides")");
  Calibration calibration;
  for (const YamlValue& range : ranges) {
    const auto [least, most] = read_range(range, count_up_to(max_order));
    calibration.*range_fields.at(parse_choice("range", range.name(), range_names)) = {least, most};
  }
  return calibration;
}

class Reader {
 public:
  Platform read(const fs::path& file) {
    const YamlValue root = YamlValue::load(file);
    read_file(root, file, 0);
    platform_.name = printable(file.stem().string());
    settle_gpus();
    for (const Parameter& parameter : parameters_of(platform_)) {
      if (sources_.contains(parameter.key)) continue;
      if (parameter.fallback) {
        parameter.set(platform_, parameter.fallback->value(platform_));
        platform_.provenance[parameter.key] = {Standing::assumed, parameter.fallback->source};
        continue;
      }
      const auto section = sources_.find(parameter.key.substr(0, parameter.key.find('.')));
      throw InputError((section == sources_.end() ? root : section->second.value).place(),
                       fmt::format("{} is missing ({}); add it, or take it from another platform with \"base: NAME\"",
                                   parameter.key, parameter.help));
    }
    if (const auto contradiction = find_contradiction(platform_)) {
      // Blame the value that was read later: it is the one that overrode a base.
      const Source& high = sources_.at(contradiction->key);
      const Source& low = sources_.at(contradiction->lower_key);
      (high.order > low.order ? high : low)
          .value.fail(
              fmt::format("{} may not be below {}; change one of them", contradiction->key, contradiction->lower_key));
    }
    return platform_;
  }

 private:
  struct Source {
    YamlValue value;
    int order;
  };

  /// "per_node: 0" takes a base's GPUs away.
  void settle_gpus() {
    if (const auto section = sources_.find("gpu"); section != sources_.end() && !sources_.contains("gpu.per_node"))
      section->second.value.fail(R"(gpu.per_node is missing; add it, or take all from "base: a30-cluster")");
    if (platform_.gpu.per_node > 0) return;
    platform_.gpu = {};
    std::erase_if(platform_.provenance, [](const auto& entry) { return parameter_named(entry.first).is_of_gpu(); });
  }

  void read_file(const YamlValue& root, const fs::path& file, int depth) {  // NOLINT(misc-no-recursion)
    std::vector<std::string> keys = names_under("");
    keys.insert(keys.begin(), {"format", "base", "description", "calibrated", "model_error"});
    const std::vector<YamlValue> entries = root.entries(keys);
    if (const YamlValue* base = find_entry(entries, "base")) {
      if (depth == max_bases) base->fail(fmt::format("the bases form a loop, or a chain of over {}", max_bases));
      const fs::path base_file =
          base->parse([&](const std::string& name) { return find_platform(name, file.parent_path()); });
      read_file(YamlValue::load(base_file), base_file, depth + 1);
      platform_.description = "based on " + printable(base->text());
    }
    for (const YamlValue& entry : entries) {
      if (entry.name() == "format") {
        check_format(entry);
      } else if (entry.name() == "description") {
        platform_.description = printable(entry.text());
      } else if (entry.name() == "calibrated") {
        platform_.calibrated = read_calibration(entry);
      } else if (entry.name() == "model_error") {
        platform_.model_error =
            entry.parse([](std::string_view text) { return parse_quantity(text, Dimension::percentage, 0, 1); });
      } else if (const auto names = names_under(entry.name() + "."); !names.empty()) {
        sources_.insert_or_assign(entry.name(), Source{entry, 0});
        for (const YamlValue& inner : entry.entries(names)) read_parameter(entry.name() + "." + inner.name(), inner);
      } else if (entry.name() != "base") {
        read_parameter(entry.name(), entry);
      }
    }
  }

  void read_parameter(const std::string& key, const YamlValue& entry) {
    static const std::array<std::string, 4> fields = {"value", "standing", "interval", "source"};
    const Parameter& parameter = parameter_named(key);
    const auto parse = [&](std::string_view text) -> double {
      if (parameter.dimension != Dimension::count) {
        return parse_quantity(text, parameter.dimension, parameter.min, parameter.max);
      }
      return parse_count(text, static_cast<int>(parameter.min), static_cast<int>(parameter.max));
    };
    std::optional<YamlValue> value;
    Provenance provenance;
    if (entry.is_mapping()) {
      for (const YamlValue& field : entry.entries(fields)) {
        if (field.name() == "value") value = field;
        if (field.name() == "standing") provenance.standing = field.parse(parse_standing);
        if (field.name() == "interval") provenance.interval = read_range(field, parse);
        if (field.name() == "source") provenance.source = printable(field.text());
      }
    } else {
      value = entry;
    }
    if (!value) entry.fail("has no \"value\"; add one");
    if (provenance.standing != Standing::assumed && provenance.source.empty()) {
      entry.fail(fmt::format("a {} value needs a \"source\"; add one", to_text(provenance.standing)));
    }
    parameter.set(platform_, value->parse(parse));
    platform_.provenance[key] = provenance;
    sources_.insert_or_assign(key, Source{entry, ++values_read_});
  }

  Platform platform_;
  std::map<std::string, Source> sources_;  // of parameters and of sections
  int values_read_ = 0;
};

void write_value(YAML::Emitter& out, const Platform& platform, const std::string& key) {
  const Parameter& parameter = parameter_named(key);
  const Provenance& provenance = platform.provenance.at(key);
  const auto text = [&](double si) { return format_quantity(si, parameter.dimension, 9); };
  out << YAML::Flow << YAML::BeginMap << "value" << text(parameter.get(platform));
  out << "standing" << to_text(provenance.standing);
  if (const auto& ends = provenance.interval) out << "interval" << std::vector{text(ends->first), text(ends->second)};
  if (!provenance.source.empty()) out << "source" << YAML::DoubleQuoted << provenance.source;
  out << YAML::EndMap;
}

}  // namespace

std::vector<std::string> bundled_platforms() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(bundled_folder())) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

fs::path find_platform(const std::string& name, const fs::path& folder) {
  const std::vector<std::string> names = bundled_platforms();
  if (std::ranges::contains(names, name)) return bundled_folder() / (name + ".yaml");
  std::error_code ignored;
  if (fs::exists(folder / name, ignored)) return folder / name;
  if (name.find_first_of("./") != std::string::npos) {
    throw InputError(fmt::format("there is no file {}; give the path of a platform file, or one of: {}",
                                 printable((folder / name).string()), fmt::join(names, ", ")));
  }
  return bundled_folder() / (names[parse_choice("platform", name, names)] + ".yaml");
}

Platform read_platform(const fs::path& file) { return Reader().read(file); }

std::string platform_text(const Platform& platform) {
  YAML::Emitter out;
  out << YAML::BeginMap << "format" << 1 << "description" << platform.description;
  if (const auto& range = platform.calibrated) {
    out << "calibrated" << YAML::Flow << YAML::BeginMap;
    for (std::size_t i = 0; i < range_names.size(); ++i) {
      const auto [least, most] = (*range).*range_fields.at(i);
      if (most > 0) out << range_names.at(i) << std::vector{least, most};
    }
    out << YAML::EndMap;
  }
  if (platform.model_error) out << "model_error" << format_quantity(*platform.model_error, Dimension::percentage, 2);
  for (const std::string& name : names_under("")) {
    if (name == "gpu" && platform.gpu.per_node == 0) continue;
    const std::vector<std::string> inner = names_under(name + ".");
    out << name;
    if (inner.empty()) {
      write_value(out, platform, name);
      continue;
    }
    out << YAML::BeginMap;
    for (const std::string& each : inner) write_value(out << each, platform, fmt::format("{}.{}", name, each));
    out << YAML::EndMap;
  }
  out << YAML::EndMap << YAML::Newline;
  return out.c_str();
}

}  // namespace joulecast
