// One rank of a user's program: its copy of the code, and the account of its time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/engine/bridge/bridge.hpp"
#include "sim/engine/program/blas_routines.hpp"
#include "sim/engine/program/process_state.hpp"
#include "sim/engine/program/spin_detector.hpp"
#include "sim/engine/program/stand_ins.hpp"
#include "sim/engine/simulated_rank.hpp"

namespace joulecast {

class ProgramJob;

class ProgramRank final : public bridge::Host {
 public:
  /// Throws std::system_error.
  ProgramRank(ProgramJob& job, int rank);

  /// The rank whose own code runs on this thread, or null.
  static ProgramRank* running();
  /// The same, for a call that no other thread may make.
  static ProgramRank& calling(std::string_view function);

  /// The body of its actor.
  [[noreturn]] void run(std::vector<std::string> arguments);

  // What the program's own code calls:
  bridge::Word call_mpi(const bridge::Function& function, bridge::Dialect dialect, GateCall& call);
  GateResult call_blas(const BlasRoutine& routine, void* real, const GateCall& call);
  /// Simulated, since the start of the job.
  Seconds now();
  void sleep(Seconds time);
  /// Computation that the program states instead of doing it.
  void compute(Flops flops);
  void compute(Seconds on_host);
  void at_exit(std::function<void()> handler) { exit_handlers_.push_back(std::move(handler)); }
  [[noreturn]] void exit(int status, bool runs_handlers);

  [[nodiscard]] bridge::Word moved(bridge::Word address) const override { return copy_.moved(address); }
  [[nodiscard]] int node() const override;
  void call_back(const std::function<void()>& code) override;
  void time(const std::function<void()>& work) override;
  void found_nothing(bool waits) override;
  void lends(bridge::Word buffer) override { lent_[lent_count_++ % lent_.size()] = buffer; }
  [[noreturn]] void abort(std::string_view cause, int status) override;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const Image::Copy& copy() const { return copy_; }
  ProcessState& process() { return process_; }
  LibraryState& library() { return library_; }
  /// The latest buffers of its messages.
  [[nodiscard]] std::span<const bridge::Word> lent() const { return lent_; }
  /// What it is doing, to follow "rank 3".
  [[nodiscard]] std::string whereabouts() const;

 private:
  /// While one exists, the simulation runs and not the rank's own code.
  class Outside;
  struct Call {
    const bridge::Function* function = nullptr;
    bridge::Dialect dialect{};
    const bridge::Word* words = nullptr;
  };

  void leave();
  void resume();
  void construct(int argc, char** argv);
  /// Lets the time pass that has been gathered, if it is at least `least`.
  void catch_up(Seconds least);
  template <class Action>
  void spend(Seconds& account, const Action& action);
  void poll_again(long period);
  void make_progress();

  ProgramJob& job_;
  int rank_;
  Image::Copy copy_;
  ProcessState process_;
  LibraryState library_;
  std::optional<SimulatedRank> machine_;
  std::vector<std::function<void()>> exit_handlers_;
  const std::byte* stack_end_ = nullptr;
  std::span<const std::byte> globals_;

  Seconds resumed_at_;  // on the host
  Seconds last_own_code_;
  Seconds computation_;  // gathered, at the base clock
  Seconds polling_;      // gathered
  Seconds last_reading_;

  Call call_;
  bool was_in_vain_ = false;
  const bridge::Function* last_poll_ = nullptr;
  bool is_spinning_ = false;
  std::optional<Seconds> polls_since_;
  SpinDetector spin_;
  bool has_ended_ = false;
  std::array<bridge::Word, 16> lent_{};
  std::size_t lent_count_ = 0;
};

}  // namespace joulecast
