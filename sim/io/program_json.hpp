// What "joulecast run" and the process that it starts tell each other, through a file in memory.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "sim/model/program_run.hpp"

namespace joulecast {

/// Names that file. It holds the request at first, is emptied once that is read, and gets the answer if there is one.
inline constexpr const char* exchange_variable = "JOULECAST_RUN";

struct ProgramRequest {
  ProgramRun run;
  std::string platform_file;  // as from platform_xml()
  std::string preload;        // the user's own LD_PRELOAD
};

std::string to_json(const ProgramRequest& request);
ProgramRequest program_request_from_json(std::string_view text);

/// A run that could not start, or was cut short.
struct ProgramFailure {
  std::string cause;
  bool is_bad_input = false;
};

using ProgramAnswer = std::variant<ProgramPrediction, ProgramFailure>;

std::string to_json(const ProgramAnswer& answer);
ProgramAnswer program_answer_from_json(std::string_view text);

}  // namespace joulecast
