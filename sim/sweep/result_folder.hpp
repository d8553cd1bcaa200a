// A scenario's output folder. Rows are added as they finish, so that nothing is lost however the program ends.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/sweep/results.hpp"

namespace joulecast {

class ResultFolder {
 public:
  // Written once a sweep has ended.
  static constexpr const char* advice_name = "recommendation.txt";
  static constexpr const char* mix_name = "mix.csv";
  static constexpr const char* report_name = "report.html";

  /// Throws InputError if nothing can be written there. Earlier results stay until the first add().
  explicit ResultFolder(std::filesystem::path folder);

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

  void add(const Result& result);

  /// Writes the tables again from `results`, in that order.
  void rewrite(const std::vector<Result>& results);

 private:
  std::filesystem::path folder_;
  bool started_ = false;
};

}  // namespace joulecast
