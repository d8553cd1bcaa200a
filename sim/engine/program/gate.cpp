#include "sim/engine/program/gate.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <tuple>
#include <utility>

namespace joulecast {
namespace {

using bridge::Word;

struct Plain {
  Word word;
  double real;
};

struct TwoReals {
  double real;
  double imaginary;
};

/// More than the names of all functions in the bridge and the BLAS.
template <class Result>
constexpr std::size_t gates = std::is_same_v<Result, Plain> ? 1200 : 4;

template <class Result>
std::deque<GateHandler> handlers;

/// A frame has the caller's frame pointer and the return address at its start, and five more registers below.
template <class Result>
[[gnu::noinline]] Result dispatch(Word a, Word b, Word c, Word d, Word e, Word f, double x, double y, std::size_t gate,
                                  const std::byte* frame) {
  GateCall call{{a, b, c, d, e, f}, {x, y}, frame - 5 * sizeof(Word)};
  std::memcpy(&call.words[6], frame + 2 * sizeof(Word), sizeof call.words - 6 * sizeof(Word));
  const GateResult result = handlers<Result>[gate](call);
  if constexpr (std::is_same_v<Result, Plain>) {
    return {result.word, result.reals[0]};
  } else {
    return {result.reals[0], result.reals[1]};
  }
}

template <class Result, std::size_t gate>
Result enter(Word a, Word b, Word c, Word d, Word e, Word f, double x, double y) {
  __builtin_unwind_init();
  return dispatch<Result>(a, b, c, d, e, f, x, y, gate, static_cast<const std::byte*>(__builtin_frame_address(0)));
}

template <class Result>
void* open(GateHandler handler) {
  static constexpr auto all = []<std::size_t... gate>(std::index_sequence<gate...>) {
    return std::array<decltype(&enter<Result, 0>), sizeof...(gate)>{enter<Result, gate>...};
  }(std::make_index_sequence<gates<Result>>());
  handlers<Result>.push_back(std::move(handler));
  return reinterpret_cast<void*>(all.at(handlers<Result>.size() - 1));
}

template <class Result>
Result call_as(void* function, const GateCall& call) {
  return std::apply(
      [&](auto... words) {
        return reinterpret_cast<Result (*)(decltype(words)..., double, double)>(function)(words..., call.reals[0],
                                                                                          call.reals[1]);
      },
      call.words);
}

}  // namespace

void* open_gate(GateHandler handler, Returns returns) {
  return returns == Returns::plain ? open<Plain>(std::move(handler)) : open<TwoReals>(std::move(handler));
}

GateResult pass_on(void* function, const GateCall& call, Returns returns) {
  if (returns == Returns::plain) {
    const auto [word, real] = call_as<Plain>(function, call);
    return {word, {real}};
  }
  const auto [real, imaginary] = call_as<TwoReals>(function, call);
  return {0, {real, imaginary}};
}

}  // namespace joulecast
