#pragma once

#include <boost/test/unit_test.hpp>
#include <string>

#include "sim/io/input_error.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {

/// The message of the `Error` that `action` throws.
template <class Error = InputError, class Action>
std::string complaint_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(accepted)";
}

inline void check_contains(const std::string& text, const std::string& part) {
  BOOST_TEST(contains(text, part), "expected <" << part << "> in <" << text << ">");
}

}  // namespace joulecast::testing
