// YAML files, read so that every complaint can name its line.
#pragma once

#include <yaml-cpp/node/node.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/input_error.hpp"

namespace joulecast {

/// A value in a YAML file, with the key that leads to it.
class YamlValue {
 public:
  /// The file's top level. Files over 1 MB are refused.
  static YamlValue load(const std::filesystem::path& path);

  /// The last part of the key.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] int line() const { return line_; }
  /// "file:line: key"
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(place(), cause); }

  [[nodiscard]] bool is_mapping() const;

  [[nodiscard]] bool is_list() const;

  /// The entries of a mapping, whatever their keys.
  [[nodiscard]] std::vector<YamlValue> entries() const;

  /// The entries of a mapping. Refuses keys that are not `valid`, and keys given twice.
  [[nodiscard]] std::vector<YamlValue> entries(std::span<const std::string> valid) const;

  /// The elements of a list, or the value itself if it is not a list.
  [[nodiscard]] std::vector<YamlValue> items() const;

  /// The text of a single value.
  [[nodiscard]] std::string text() const;

  /// Applies `parser` to the text, and adds the place to its complaint.
  template <class Parser>
  [[nodiscard]] auto parse(const Parser& parser) const {
    const std::string scalar = text();
    return located(place(), [&] { return parser(scalar); });
  }

 private:
  YamlValue(const YAML::Node& node, std::string file, int line, std::string key, std::string name);
  [[nodiscard]] std::vector<YamlValue> named_entries(
      const std::function<std::string(const std::string&)>& name_of) const;
  static void refuse_thousands(const std::vector<YamlValue>& items);

  // Assigning to a YAML::Node overwrites the node that it refers to, so it is held behind a pointer.
  std::shared_ptr<const YAML::Node> node_;
  std::string file_;
  int line_;
  std::string key_;
  std::string name_;
};

/// The entry with that name, or null.
const YamlValue* find_entry(std::span<const YamlValue> entries, std::string_view name);

bool parse_yes_or_no(std::string_view text);

/// Checks the optional `format` key, which says which version of a file format was written.
void check_format(const YamlValue& value);

}  // namespace joulecast
