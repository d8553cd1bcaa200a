#pragma once

namespace joulecast {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
/// Plus the number of the signal, as a shell reports it.
inline constexpr int exit_interrupted = 128;

}  // namespace joulecast
