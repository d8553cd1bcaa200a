#include "sim/io/yaml_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <functional>
#include <regex>
#include <utility>

#include "sim/io/files.hpp"
#include "sim/io/values.hpp"

namespace joulecast {

YamlValue::YamlValue(const YAML::Node& node, std::string file, int line, std::string key, std::string name)
    : node_(std::make_shared<YAML::Node>(node)),
      file_(std::move(file)),
      line_(line),
      key_(std::move(key)),
      name_(std::move(name)) {}

YamlValue YamlValue::load(const std::filesystem::path& path) {
  // YAML takes a lone carriage return for a line end, and yaml-cpp does not.
  const std::string content = std::regex_replace(read_text(path, 1), std::regex("\r\n?"), "\n");
  std::vector<YAML::Node> documents;
  try {
    documents = YAML::LoadAll(content);
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}", path.string(), error.mark.line + 1),
                     fmt::format("not valid YAML ({}); check brackets, quotes and indentation, and use no tabs",
                                 printable(error.msg)));
  }
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  if (documents.empty()) throw InputError(path.string() + ":1", "the file is empty");
  if (documents.size() > 1) {
    throw InputError(fmt::format("{}:{}", path.string(), documents[1].Mark().line + 1),
                     "a second document starts here; put each in a file of its own");
  }
  return {documents.front(), path.string(), documents.front().Mark().line + 1, "", ""};
}

std::string YamlValue::place() const { return fmt::format("{}:{}{}{}", file_, line_, key_.empty() ? "" : ": ", key_); }

bool YamlValue::is_mapping() const { return node_->IsMap(); }

bool YamlValue::is_list() const { return node_->IsSequence(); }

std::vector<YamlValue> YamlValue::entries() const {
  return named_entries([](const std::string& key) { return key; });
}

std::vector<YamlValue> YamlValue::entries(std::span<const std::string> valid) const {
  return named_entries([&](const std::string& key) { return valid[parse_choice("key", key, valid)]; });
}

std::vector<YamlValue> YamlValue::named_entries(const std::function<std::string(const std::string&)>& name_of) const {
  if (!is_mapping()) fail("expected lines of the form \"key: value\", with a space after the colon");
  std::vector<YamlValue> entries;
  for (const auto& entry : *node_) {
    const int line = entry.first.Mark().line + 1;
    const YamlValue key(entry.first, file_, line, key_, "");
    const std::string name = key.parse(name_of);
    if (const auto earlier = std::ranges::find(entries, name, &YamlValue::name); earlier != entries.end()) {
      key.fail(fmt::format("\"{}\" is already given on line {}; keep one", name, earlier->line_));
    }
    entries.push_back({entry.second, file_, line, key_.empty() ? name : key_ + "." + name, name});
  }
  return entries;
}

// [8,640, 17,280] is four numbers to YAML, but hardly to its author. [144,576] is left alone.
void YamlValue::refuse_thousands(const std::vector<YamlValue>& items) {
  const auto end_of = [](const YamlValue& item) { return item.node_->Mark().pos + std::ssize(item.node_->Scalar()); };
  const auto tight = [&](const YamlValue& a, const YamlValue& b) { return b.node_->Mark().pos == end_of(a) + 1; };
  const bool spaced = std::ranges::adjacent_find(items, std::not_fn(tight)) != items.end();
  for (std::size_t i = 1; i < items.size(); ++i) {
    const std::string& before = items[i - 1].node_->Scalar();
    const std::string& after = items[i].node_->Scalar();
    const bool group = before.size() <= 3 && after.size() == 3 &&
                       (before + after).find_first_not_of("0123456789") == std::string::npos;
    if (group && tight(items[i - 1], items[i]) && (spaced || after.front() == '0')) {
      items[i].fail(fmt::format(R"("{0},{1}" is ambiguous; write "{0}{1}" or "{0}, {1}")", before, after));
    }
  }
}

std::vector<YamlValue> YamlValue::items() const {
  if (!node_->IsSequence()) return {*this};
  if (node_->size() == 0) fail("the list is empty; give at least one value");
  std::vector<YamlValue> items;
  for (const auto& item : *node_) {
    items.push_back({item, file_, item.IsNull() ? line_ : item.Mark().line + 1, key_, name_});
  }
  refuse_thousands(items);
  return items;
}

std::string YamlValue::text() const {
  if (node_->IsNull()) fail("has no value; give one, or remove the key");
  if (!node_->IsScalar()) fail("expected a single value here");
  return node_->Scalar();
}

const YamlValue* find_entry(std::span<const YamlValue> entries, std::string_view name) {
  const auto found =
      std::ranges::find_if(entries, [&](const YamlValue& entry) { return same_word(entry.name(), name); });
  return found == entries.end() ? nullptr : &*found;
}

bool parse_yes_or_no(std::string_view text) {
  static const std::array<std::string, 4> words = {"false", "true", "no", "yes"};
  return parse_choice("value", text, words) % 2 == 1;
}

void check_format(const YamlValue& value) {
  const int version = value.parse([](std::string_view text) { return parse_count(text, 1, 1'000'000); });
  if (version > 1) value.fail(fmt::format("version {} needs a newer joulecast; this one reads version 1", version));
}

}  // namespace joulecast
