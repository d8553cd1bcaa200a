// Bad input. An error names the place, the cause and the remedy, and ends the program with status 2.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace joulecast {

struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;

  /// `place` is "file:line", a file, or an option.
  InputError(std::string_view place, std::string_view cause);
};

/// Runs `parse`, and puts `place` in front of the InputError that it throws.
template <class Parse>
auto located(std::string_view place, const Parse& parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    throw InputError(place, error.what());
  }
}

/// A user's text for a message: in quotes, shortened, and without control characters.
std::string in_quotes(std::string_view text);

/// The text with its control characters replaced, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// The valid word that `word` may be a slip for, or null.
const std::string* near_miss(std::string_view word, std::span<const std::string> valid);

/// "unknown WHAT "word"; ", then the nearest valid word if one is near, else all of them.
std::string unknown(std::string_view what, std::string_view word, std::span<const std::string> valid);

}  // namespace joulecast
