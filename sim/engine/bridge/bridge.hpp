// MPI on top of SMPI, for binaries that were compiled for SMPI or for Open MPI.
//
// functions.cpp has a line for each function: what implements it in SMPI's terms, and what its arguments are.
// translation.cpp converts them by that line. This header needs neither library's mpi.h.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace joulecast::bridge {

/// An argument or a result: MPI's are all integers or pointers.
using Word = std::uintptr_t;

template <class Value>
Word word_of(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class Value>
Value as(Word word) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Value>(word);  // NOLINT(performance-no-int-to-ptr): it was a pointer
  } else {
    return static_cast<Value>(word);
  }
}

template <class Result, class... Parameters>
Word invoke(Result (*function)(Parameters...), const Word* words) {
  return [&]<std::size_t... i>(std::index_sequence<i...>) {
    return word_of(function(as<Parameters>(words[i])...));
  }(std::index_sequence_for<Parameters...>());
}

/// The binary interface that a caller was compiled for: SMPI's, or one of Open MPI's two.
enum class Dialect : std::uint8_t { smpi, c, fortran };

enum class Type : std::uint8_t {
  pointer,    // to what means the same in all dialects
  c_pointer,  // likewise, in a function that only C can call
  c_only,     // which Fortran leaves out
  text,
  status,
  buffer,
  address,
  // Integers, of which some values may differ:
  integer,
  rank,
  tag,
  number,  // may be MPI_UNDEFINED
  index,   // likewise, and counts from 1 in Fortran
  order,
  comparison,
  topology,
  split_type,
  type_class,
  key,
  error,
  // Handles:
  comm,
  datatype,
  op,
  group,
  info,
  errhandler,
  request,
};

struct Argument {
  enum class Mode : std::uint8_t { value, in, out, inout };
  static constexpr int single = -1, one_for_each_rank = -2;

  Type type;
  Mode mode = Mode::value;
  int length = single;  // or the position of the argument that gives it
  int filled = single;  // or the position of the output that says how much of an array was
};

inline constexpr std::size_t most_arguments = 13;

struct Function {
  std::string_view name;  // without MPI_
  bool is_local;          // no other rank can tell when it is called
  std::span<const Argument> arguments;
  Word (*implementation)(const Word* arguments);
  Type result = Type::error;
};

std::span<const Function> functions();

/// Null if the bridge lacks it. Fortran's names may be in any letter case.
const Function* find_function(std::string_view name, Dialect dialect = Dialect::c);

/// What the bridge needs from the rank that calls it.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  /// Where this rank sees the variable that the loader put at `address`.
  [[nodiscard]] virtual Word moved(Word address) const { return address; }
  [[nodiscard]] virtual int node() const { return 0; }
  /// Runs code of the caller's own from within a call, in no simulated time.
  virtual void call_back(const std::function<void()>& code) { code(); }
  /// Runs work that a real MPI would have to do as well, and takes its time.
  virtual void time(const std::function<void()>& work) { work(); }
  /// A test or a probe has found nothing. If `waits`, the bridge itself tries again, so time must pass.
  virtual void found_nothing(bool /*waits*/) {}
  /// Notes memory that SMPI may read or write later.
  virtual void lends(Word /*buffer*/) {}
  /// Ends the whole simulation.
  [[noreturn]] virtual void abort(std::string_view cause, int status);
};

/// For the calling rank, until the process ends.
void set_host(Host& host);

/// `words` are the caller's arguments, with Fortran's hidden ones.
Word call(const Function& function, Dialect dialect, const Word* words);

/// The call, with the rank and the tag that it names.
std::string describe(const Function& function, Dialect dialect, const Word* words);

/// The least that one of Open MPI's predefined objects must hold.
struct ObjectRoom {
  Word sign;
  const void* meaning;
};

/// Takes over those objects, such as ompi_mpi_int. `find` gives the address of one, or null.
void adopt_objects(const std::function<void*(const char* symbol)>& find);

}  // namespace joulecast::bridge
