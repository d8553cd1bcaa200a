#include "sim/io/input_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace joulecast {
namespace {

constexpr std::size_t longest_quote = 60;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (std::tolower(static_cast<unsigned char>(letter)) == b[j] ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

InputError::InputError(std::string_view place, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", place, cause)) {}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return safe;
}

std::string in_quotes(std::string_view text) {
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest_quote)), text.size() > longest_quote ? "..." : "");
}

const std::string* near_miss(std::string_view word, std::span<const std::string> valid) {
  const auto distance = [&](const std::string& other) { return edit_distance(word.substr(0, longest_quote), other); };
  const auto nearest = std::ranges::min_element(valid, {}, distance);
  const bool is_near = nearest != valid.end() && distance(*nearest) <= std::min<std::size_t>(2, nearest->size() / 2);
  return is_near ? &*nearest : nullptr;
}

std::string unknown(std::string_view what, std::string_view word, std::span<const std::string> valid) {
  if (const std::string* meant = near_miss(word, valid)) {
    return fmt::format("unknown {} {}; did you mean \"{}\"?", what, in_quotes(word), *meant);
  }
  return fmt::format("unknown {} {}; use one of: {}", what, in_quotes(word), fmt::join(valid, ", "));
}

}  // namespace joulecast
