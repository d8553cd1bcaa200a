// The room that is free from now on, if all jobs take the time that they requested.
#pragma once

#include <vector>

#include "sim/schedule/machine.hpp"

namespace joulecast {

class Availability {
 public:
  /// Starts again from the running jobs. One that is past its request is taken to end in a moment.
  void reset(const Machine& machine);

  [[nodiscard]] bool is_free(Seconds from, Seconds length, Room need) const;

  /// The earliest time, from `from` on, at which `need` is free for `length`.
  [[nodiscard]] Seconds earliest(Seconds from, Seconds length, Room need) const;

  /// The latest such time up to `until`; there must be one from now on.
  [[nodiscard]] Seconds latest(Seconds until, Seconds length, Room need) const;

  void book(Seconds from, Seconds length, Room need);
  void cancel(Seconds from, Seconds length, Room need) { book(from, length, Room() - need); }

 private:
  struct Step {
    Seconds time;
    Room free;
  };

  /// The index of the step that begins at `time`, which is added if there is none.
  std::size_t split_at(Seconds time);

  std::vector<Step> steps_;
};

}  // namespace joulecast
