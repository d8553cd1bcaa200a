// A study's choices in words, for the terminal and the report alike.
#pragma once

#include <string>
#include <vector>

#include "sim/sweep/study.hpp"

namespace joulecast {

struct Advice {
  std::string question;
  std::string answer;  // one sentence
  std::vector<std::string> remarks{};
  std::string commands{};  // lines for a shell
};

Advice advise(const Study& study, const Choice& choice);
Advice advise(const Study& study, const MixChoice& mix);

/// All of it, for a terminal or a file.
std::string advice_text(const Study& study);

/// What the figures rest on, a sentence each.
std::vector<std::string> caveats(const std::vector<Result>& results);
/// Those of them that hold for any run.
std::string scope_caveat(bool has_gpus);
std::vector<std::string> platform_caveats(const Platform& platform, bool is_throttled);

/// Those of the results, in order.
std::vector<const Platform*> platforms_of(const std::vector<Result>& results);

}  // namespace joulecast
