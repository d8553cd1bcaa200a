#include "sim/sweep/result_folder.hpp"

#include <array>
#include <utility>

#include "sim/io/files.hpp"

namespace joulecast {
namespace {

constexpr const char* log_name = "failures.log";

struct Table {
  const char* file;
  Record (*columns)(const Result&);
  std::vector<Record> (*records)(const Result&);

  [[nodiscard]] std::string lines(const Result& result) const {
    std::string text;
    for (const Record& record : records(result)) text += csv_line(record);
    return text;
  }
};

constexpr std::array<Table, 3> tables = {{
    {"results.csv", result_record, [](const Result& result) { return std::vector<Record>{result_record(result)}; }},
    {"nodes.csv", node_columns, node_records},
    {"sockets.csv", socket_columns, socket_records},
}};

}  // namespace

ResultFolder::ResultFolder(std::filesystem::path folder) : folder_(std::move(folder)) { prepare_folder(folder_); }

void ResultFolder::add(const Result& result) {
  if (std::exchange(started_, true)) {
    for (const Table& table : tables) append_file(folder_ / table.file, table.lines(result));
  } else {
    rewrite({result});
    for (const char* stale : {log_name, advice_name, mix_name, report_name}) std::filesystem::remove(folder_ / stale);
  }
  if (!result.failed()) return;
  if (!std::filesystem::exists(folder_ / log_name)) replace_file(folder_ / log_name, "");
  append_file(folder_ / log_name, csv_line(result_record(result)) + result.log + '\n');
}

void ResultFolder::rewrite(const std::vector<Result>& results) {
  if (results.empty()) return;
  for (const Table& table : tables) {
    std::string text = csv_header(table.columns(results.front()));
    for (const Result& result : results) text += table.lines(result);
    replace_file(folder_ / table.file, text);
  }
}

}  // namespace joulecast
