// What the programs' command lines share.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "sim/io/input_error.hpp"

namespace joulecast {

/// Adds an option whose text `parser` turns into `target`. A complaint is thrown as InputError, with the option's name.
template <class Target, class Parser>
CLI::Option* add_parsed(CLI::App& app, const std::string& name, Target& target, Parser parser, const std::string& type,
                        const std::string& help) {
  const auto store = [name, &target, parser](const std::string& text) {
    target = located(name, [&] { return parser(text); });
  };
  return app.add_option_function<std::string>(name, store, help)->type_name(type);
}

/// Returns the help text if that was asked for. Throws InputError.
inline std::optional<std::string> parse_command_line(CLI::App& app, int argc, const char* const* argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& version) {
    return std::string(version.what()) + "\n";
  } catch (const CLI::ParseError& error) {
    throw InputError(printable(error.what()) + "; see --help");
  }
  return std::nullopt;
}

}  // namespace joulecast
