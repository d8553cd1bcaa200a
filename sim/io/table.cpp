#include "sim/io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <nlohmann/json.hpp>

namespace joulecast {
namespace {

struct CsvCell {
  std::string operator()(std::monostate /*empty*/) const { return ""; }
  std::string operator()(long number) const { return fmt::format("{}", number); }
  std::string operator()(double number) const { return fmt::format("{:.12g}", number); }
  std::string operator()(const std::string& text) const { return csv_text(text); }
};

struct JsonCell {
  nlohmann::ordered_json operator()(std::monostate /*empty*/) const { return nullptr; }
  nlohmann::ordered_json operator()(const auto& value) const { return value; }
};

}  // namespace

nlohmann::ordered_json json_of(const Cell& cell) { return std::visit(JsonCell(), cell); }

std::string csv_text(std::string text) {
  if (!text.empty() && std::string_view("=+-@\t\r").contains(text.front())) text.insert(0, "'");
  const auto is_special = [](char c) { return c == ',' || c == ';' || c == '"' || c == '\r' || c == '\n'; };
  if (std::ranges::none_of(text, is_special)) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_header(const Record& record) {
  std::vector<std::string_view> columns(record.size());
  std::ranges::transform(record, columns.begin(), &Field::column);
  return fmt::format("{}\n", fmt::join(columns, ","));
}

std::string csv_line(const Record& record) {
  std::vector<std::string> cells(record.size());
  std::ranges::transform(record, cells.begin(), [](const Field& field) { return std::visit(CsvCell(), field.cell); });
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string to_csv(std::span<const Record> records) {
  std::string text = records.empty() ? "" : csv_header(records.front());
  for (const Record& record : records) text += csv_line(record);
  return text;
}

nlohmann::ordered_json json_of(const Record& record) {
  auto object = nlohmann::ordered_json::object();
  for (const Field& field : record) object[std::string(field.column)] = json_of(field.cell);
  return object;
}

std::string to_json(std::span<const Record> records) {
  auto array = nlohmann::ordered_json::array();
  for (const Record& record : records) array.push_back(json_of(record));
  return array.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

std::string aligned(const std::vector<std::vector<std::string>>& lines, std::string_view alignment) {
  const auto padded_cells = [&](const std::vector<std::string>& line) {
    return line.size() == alignment.size() ? line.size() : line.size() - 1;
  };
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < padded_cells(line); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string text;
  for (const auto& line : lines) {
    std::string joined;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::size_t width = i < padded_cells(line) ? widths[i] : 0;
      joined += alignment[i] == '<' ? fmt::format("{:<{}}  ", line[i], width) : fmt::format("{:>{}}  ", line[i], width);
    }
    text += boost::trim_right_copy(joined) + '\n';
  }
  return text;
}

std::string shell_line(std::vector<std::string> words) {
  constexpr const char* plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-./:=_%";
  for (std::string& word : words) {
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) continue;
    word = "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
    boost::replace_all(word, "\r", R"('$'\r'')");  // sbatch refuses a script that seems to have DOS line ends
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace joulecast
