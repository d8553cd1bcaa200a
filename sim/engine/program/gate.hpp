// Functions made at run time, through which a program's calls to MPI and the BLAS reach a handler.
//
// They rely on the calling convention of x86-64: integers and pointers travel in six registers and then on the stack,
// and floating-point numbers in registers of their own. One signature thus takes any call, and can pass it on.
#pragma once

#include <array>
#include <functional>

#include "sim/engine/bridge/bridge.hpp"

namespace joulecast {

struct GateCall {
  std::array<bridge::Word, 16> words;  // those beyond the caller's arguments mean nothing
  std::array<double, 2> reals;         // a float is in the lower half of one
  const std::byte* caller_state;       // the caller's saved registers, with its stack above them
};

struct GateResult {
  bridge::Word word = 0;
  std::array<double, 2> reals{};
};

/// A double-precision complex number comes back in other registers than any other result.
enum class Returns : bool { plain, two_reals };

using GateHandler = std::function<GateResult(GateCall&)>;

/// The address of a new function, which lasts as long as the process.
void* open_gate(GateHandler handler, Returns returns = Returns::plain);

GateResult pass_on(void* function, const GateCall& call, Returns returns);

}  // namespace joulecast
