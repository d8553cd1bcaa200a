// One call: its arguments go to SMPI's dialect, and its outputs come back.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <cstring>
#include <deque>
#include <simgrid/s4u/Actor.hpp>
#include <utility>

#include "sim/engine/bridge/constants.hpp"
#include "sim/engine/bridge/values.hpp"
#include "sim/engine/fatal.hpp"

namespace joulecast::bridge {
namespace {

using Mode = Argument::Mode;

/// MPI_MAX_PROCESSOR_NAME and its like in SMPI, and MPI_MAX_OBJECT_NAME in Open MPI, which is the least there.
constexpr std::size_t longest_text = 128, least_room = 64;

std::size_t width_of(Type type, Dialect dialect) {
  if (type == Type::status) return dialect == Dialect::smpi ? sizeof(MPI_Status) : sizeof(OpenMpiStatus);
  return is_integer(type) || (is_handle(type) && dialect == Dialect::fortran) ? sizeof(int) : sizeof(Word);
}

Word load(Word address, std::size_t width) {
  return width == sizeof(int) ? word_of(*as<const int*>(address)) : *as<const Word*>(address);
}

void store(Word address, std::size_t width, Word value) {
  if (width == sizeof(int)) {
    *as<int*>(address) = as<int>(value);
  } else {
    *as<Word*>(address) = value;
  }
}

/// Of an argument that C passes by value.
Word value_of(Type type, Dialect dialect, Word word) {
  return dialect == Dialect::fortran && type >= Type::address ? load(word, width_of(type, dialect)) : word;
}

class Translation {
 public:
  Translation(const Function& function, Dialect dialect, const Word* words, Caller& by)
      : arguments_(function.arguments), dialect_(dialect), by_(by) {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const auto [type, mode, length, filled] = arguments_[i];
      given_[i] = type == Type::c_only && dialect == Dialect::fortran ? 0 : *words++;
      own_[i] = mode == Mode::value ? to_smpi(type, value_of(type, dialect, given_[i]), dialect, by) : given_[i];
      has_arrays_ = has_arrays_ || (mode != Mode::value && dialect != Dialect::smpi);
      if (type == Type::comm && mode == Mode::value && comm_ == MPI_COMM_NULL) comm_ = as<MPI_Comm>(own_[i]);
      if (type == Type::buffer && own_[i] != word_of(MPI_BOTTOM)) by.host->lends(own_[i]);
      if (type == Type::op && i > 0 && arguments_[i - 1].type == Type::datatype)
        by.reduced_type = value_of(Type::datatype, dialect, given_[i - 1]);
    }
    hidden_ = words;
    if (has_arrays_) read_arrays();
  }

  [[nodiscard]] const Word* arguments() const { return own_.data(); }
  /// Whose handler an error goes to.
  [[nodiscard]] MPI_Comm comm() const { return comm_ == MPI_COMM_NULL ? MPI_COMM_WORLD : comm_; }

  /// Writes the outputs, and returns the result.
  Word finish(Type type, Word result) {
    for (std::size_t i = 0; has_arrays_ && i < arguments_.size(); ++i) {
      if (arguments_[i].mode >= Mode::out && lengths_[i] > 0) write(i);
    }
    if (type == Type::pointer) return result;
    result = from_smpi(type, result, dialect_, by_);
    // The module mpi_f08 may leave the error code out.
    if (dialect_ == Dialect::fortran && *hidden_ != 0) store(*hidden_, sizeof(int), result);
    return result;
  }

 private:
  void read_arrays() {
    std::size_t words = 0;
    std::array<std::size_t, most_arguments> starts;  // NOLINT(*-member-init)
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      starts[i] = words;
      lengths_[i] = length_of(i);
      words += (lengths_[i] * width_of(arguments_[i].type, Dialect::smpi) + sizeof(Word) - 1) / sizeof(Word);
    }
    if (words == 0) return;
    room_.resize(words);
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (lengths_[i] == 0) continue;
      own_[i] = word_of(&room_[starts[i]]);
      if (arguments_[i].mode != Mode::out) read(i);
    }
  }

  /// How many items need room here.
  [[nodiscard]] std::size_t length_of(std::size_t i) {
    const auto [type, mode, length, filled] = arguments_[i];
    if (mode == Mode::value || given_[i] == 0) return 0;
    if (type == Type::text) return dialect_ == Dialect::c && mode == Mode::in ? 0 : longest_text / sizeof(Word);
    if (type == Type::status && is_ignored(given_[i], dialect_, by_)) return own_[i] = 0;
    if (length == Argument::single) return 1;
    int count = 0;
    if (length != Argument::one_for_each_rank) {
      count = as<int>(own_[length]);
    } else if (i > 3 || own_[0] != word_of(MPI_IN_PLACE)) {
      PMPI_Comm_size(comm_, &count);
    }
    return std::max(count, 0);
  }

  /// Fortran passes the length of each text after the error code.
  [[nodiscard]] std::span<char> fortran_text(std::size_t i) const {
    return {as<char*>(given_[i]), hidden_[1 + std::ranges::count(arguments_.first(i), Type::text, &Argument::type)]};
  }

  void read(std::size_t i) {
    const Type type = arguments_[i].type;
    if (type == Type::text) {
      const std::string_view padded(fortran_text(i));
      padded.copy(as<char*>(own_[i]), std::min(padded.find_last_not_of(' ') + 1, longest_text - 1));
      return;
    }
    for_items(i, lengths_[i], [&](Word given, Word own) {
      if (type != Type::status) {
        store(own, width_of(type, Dialect::smpi), to_smpi(type, load(given, width_of(type, dialect_)), dialect_, by_));
        return;
      }
      const OpenMpiStatus& status = *as<const OpenMpiStatus*>(given);
      *as<MPI_Status*>(own) = {status.source, status.tag, MPI_SUCCESS, as<int>(status.bytes), status.cancelled};
    });
  }

  void write(std::size_t i) {
    const auto [type, mode, length, filled] = arguments_[i];
    if (type == Type::text) {
      write_text(i);
      return;
    }
    const auto theirs = [&](Type of, int value) { return as<int>(from_smpi(of, value, dialect_, by_)); };
    const std::size_t count = filled == Argument::single ? lengths_[i] : std::max(*as<int*>(own_[filled]), 0);
    for_items(i, count, [&](Word given, Word own) {
      if (type == Type::status) {
        const MPI_Status& status = *as<const MPI_Status*>(own);
        *as<OpenMpiStatus*>(given) = {theirs(Type::rank, status.MPI_SOURCE), theirs(Type::tag, status.MPI_TAG),
                                      theirs(Type::error, status.MPI_ERROR), status.cancelled,
                                      as<unsigned>(status.count)};
        return;
      }
      // A handle that stays may be a constant, and one of several that are the same to SMPI.
      const Word value = load(own, width_of(type, Dialect::smpi));
      if (mode == Mode::inout && value == to_smpi(type, load(given, width_of(type, dialect_)), dialect_, by_)) return;
      store(given, width_of(type, dialect_), from_smpi(type, value, dialect_, by_));
    });
  }

  void write_text(std::size_t i) const {
    const std::string_view text = as<const char*>(own_[i]);
    if (dialect_ == Dialect::c) {
      as<char*>(given_[i])[text.copy(as<char*>(given_[i]), least_room - 1)] = '\0';
      return;
    }
    const std::span room = fortran_text(i);
    std::ranges::fill(room.subspan(text.copy(room.data(), room.size())), ' ');
  }

  template <class Visit>
  void for_items(std::size_t i, std::size_t count, const Visit& visit) const {
    const Type type = arguments_[i].type;
    for (std::size_t item = 0; item < count; ++item)
      visit(given_[i] + item * width_of(type, dialect_), own_[i] + item * width_of(type, Dialect::smpi));
  }

  std::span<const Argument> arguments_;
  Dialect dialect_;
  Caller& by_;
  // These are set only as far as there are arguments, for this runs in every call.
  std::array<Word, most_arguments> given_;
  std::array<Word, most_arguments> own_;
  std::array<std::size_t, most_arguments> lengths_;
  bool has_arrays_ = false;
  const Word* hidden_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  boost::container::small_vector<Word, 32> room_;
};

}  // namespace

void Host::abort(std::string_view cause, int status) { fatal(fmt::format("a rank {}", cause), status); }

Caller& caller() {
  static Host plain;
  static std::deque<Caller> by_actor;
  const std::size_t actor = simgrid::s4u::this_actor::get_pid();
  while (by_actor.size() <= actor) by_actor.push_back({&plain});
  return by_actor[actor];
}

void set_host(Host& host) { caller().host = &host; }

Word call(const Function& function, Dialect dialect, const Word* words) {
  Caller& by = caller();
  Translation translation(function, dialect, words, by);
  const Dialect outer = std::exchange(by.dialect, dialect);
  Word result = 0;
  try {
    result = function.implementation(translation.arguments());
  } catch (const Error& error) {
    result = error.code;
  }
  by.dialect = outer;
  if (function.result == Type::error && as<int>(result) != MPI_SUCCESS &&
      !by.communicators[translation.comm()].returns_errors) {
    std::array<char, longest_text> cause{};
    int length = 0;
    PMPI_Error_string(as<int>(result), cause.data(), &length);
    int is_running = 0;
    PMPI_Initialized(&is_running);
    by.host->abort(
        fmt::format("failed in {} {}", describe(function, dialect, words),
                    is_running != 0 ? std::string("with ") + cause.data() : "before MPI_Init or after MPI_Finalize"),
        1);
  }
  return translation.finish(function.result, result);
}

std::string describe(const Function& function, Dialect dialect, const Word* words) {
  std::string details;
  Caller nobody{};
  for (std::size_t i = 0; i < function.arguments.size(); ++i) {
    const auto [type, mode, length, filled] = function.arguments[i];
    if (mode != Mode::value || (type != Type::rank && type != Type::tag)) continue;
    const int value = as<int>(to_smpi(type, value_of(type, dialect, words[i]), dialect, nobody));
    const char* what = type == Type::rank ? "rank" : "tag";
    details += details.empty() ? " (" : ", ";
    if (value == MPI_ANY_SOURCE || value == MPI_ANY_TAG) {
      details += fmt::format("any {}", what);
    } else {
      details += value == MPI_PROC_NULL ? "no rank" : fmt::format("{} {}", what, value);
    }
  }
  return fmt::format("MPI_{}{}{}", function.name, details, details.empty() ? "" : ")");
}

}  // namespace joulecast::bridge
