#include "sim/engine/program/program_rank.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <simgrid/s4u/Actor.hpp>
#include <utility>

#include "sim/engine/program/host_clock.hpp"
#include "sim/engine/program/program_job.hpp"
#include "sim/io/arguments.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

using bridge::as;
using bridge::Word;
using bridge::word_of;

/// Shorter pieces of time are gathered, for each costs SimGrid about as much as a message.
constexpr Seconds least_piece(5e-7);
/// Assumed. They also let a loop end where computation takes no time.
constexpr Seconds poll_time(5e-8), clock_time(2e-8);
/// A loop that only polls learns of its message at most so much of its wait too late.
constexpr double lateness = 1.0 / 128;

[[gnu::tls_model("initial-exec")]] thread_local ProgramRank* running_rank = nullptr;

std::span<const Word> function_list(const LoadedObject& object, const Image::Copy& copy, int start, int size) {
  return {as<const Word*>(copy.moved(object.base() + object.entry(start))), object.entry(size) / sizeof(Word)};
}

}  // namespace

class ProgramRank::Outside {
 public:
  explicit Outside(ProgramRank& rank) : rank_(rank) { rank.leave(); }
  Outside(const Outside&) = delete;
  Outside& operator=(const Outside&) = delete;
  ~Outside() { rank_.resume(); }

 private:
  ProgramRank& rank_;
};

ProgramRank::ProgramRank(ProgramJob& job, int rank)
    : job_(job), rank_(rank), copy_(job.program().image()), process_(job.program().image(), copy_) {
  const LoadedObject& program = job.program().image().objects().back();
  for (const Elf64_Phdr& segment : program.segments()) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0)
      globals_ = {as<const std::byte*>(moved(program.base() + segment.p_vaddr)), segment.p_memsz};
  }
}

ProgramRank* ProgramRank::running() { return running_rank; }

ProgramRank& ProgramRank::calling(std::string_view function) {
  if (running_rank == nullptr) {
    ProgramJob::fail(fmt::format("{}{} was called by a thread other than a rank's first",
                                 function.starts_with("MPI") ? "" : "MPI_", function),
                     1);
  }
  return *running_rank;
}

void ProgramRank::leave() {
  const Seconds elapsed = host_time() - resumed_at_;
  spin_.after_own_code();
  process_.save();
  static const Seconds overhead = reading_time();
  last_own_code_ = std::max(Seconds(), elapsed - overhead);
  computation_ += last_own_code_ * job_.account().host_ratio;
  running_rank = nullptr;
}

void ProgramRank::resume() {
  running_rank = this;
  process_.restore();
  spin_.before_own_code();
  resumed_at_ = host_time();
}

void ProgramRank::run(std::vector<std::string> arguments) {
  machine_.emplace(job_.cluster(), job_.billing(), rank_, true);
  bridge::set_host(*this);
  std::vector<char*> argv = argument_vector(arguments);
  const int argc = static_cast<int>(arguments.size());
  stack_end_ = static_cast<const std::byte*>(__builtin_frame_address(0));
  resume();
  if (rank_ > 0) ProcessState::close_input(copy_);
  try {
    construct(argc, argv.data());
    copy_.forget_code();
    // Loading the program is no part of its run.
    resumed_at_ = host_time();
    exit(as<int (*)(int, char**, char**)>(moved(word_of(job_.program().main())))(argc, argv.data(), environ), true);
  } catch (const std::exception& error) {
    abort(fmt::format("did not catch an exception: {}", printable(error.what())), 1);
  } catch (...) {
    abort("did not catch an exception", 1);
  }
}

void ProgramRank::construct(int argc, char** argv) {
  for (const LoadedObject& object : job_.program().image().objects()) {
    for (const Word destructor : function_list(object, copy_, DT_FINI_ARRAY, DT_FINI_ARRAYSZ))
      at_exit(as<void (*)()>(destructor));
    for (const Word constructor : function_list(object, copy_, DT_INIT_ARRAY, DT_INIT_ARRAYSZ))
      as<void (*)(int, char**, char**)>(constructor)(argc, argv, environ);
  }
}

void ProgramRank::exit(int status, bool runs_handlers) {
  while (runs_handlers && !exit_handlers_.empty()) {
    const std::function<void()> handler = std::move(exit_handlers_.back());
    exit_handlers_.pop_back();
    handler();
  }
  leave();
  make_progress();
  catch_up({});
  has_ended_ = true;
  job_.end(*this, status % 256);
}

void ProgramRank::abort(std::string_view cause, int status) {
  ProgramJob::fail(fmt::format("rank {} {}", rank_, cause), status);
}

template <class Action>
void ProgramRank::spend(Seconds& account, const Action& action) {
  const Seconds start = simulated_now();
  const int works = is_spinning_ ? 0 : 1;
  job_.count_working(works);
  action();
  job_.count_working(-works);
  account += simulated_now() - start;
}

void ProgramRank::catch_up(Seconds least) {
  ProgramPrediction& account = job_.account();
  spend(account.blas, [&] { least == Seconds() ? machine_.value().flush() : machine_.value().catch_up(); });
  if (computation_ + polling_ < least) return;
  const Platform& platform = job_.cluster().platform();
  const Work work{
      WorkClass::sparse, Precision::double_precision, std::exchange(computation_, {}) * platform.sparse.rate, {}, {}};
  spend(account.other_computation, [&] { job_.cluster().execute(rank_, load_of(platform, work, 0)); });
  // Its calls have been charged with that.
  if (Seconds unused; polling_ > Seconds())
    spend(unused, [&] { simgrid::s4u::this_actor::sleep_for(std::exchange(polling_, {}).value); });
}

Word ProgramRank::call_mpi(const bridge::Function& function, bridge::Dialect dialect, GateCall& call) {
  const Outside outside(*this);

  const Seconds own_code = last_own_code_;
  for (Word& word : std::span(call.words).first(function.arguments.size() + 1)) word = process_.saved(word);
  const Call outer = std::exchange(call_, {&function, dialect, call.words.data()});
  // The longer a rank has polled, the less it matters when exactly it looks again.
  const bool polls_on = polls_since_ && &function == last_poll_;
  if (!function.is_local)
    catch_up(std::max(least_piece, polls_on ? (simulated_now() - *polls_since_) * lateness : Seconds()));
  CallTime& account = job_.account().calls[&function - bridge::functions().data()];
  const Seconds start = simulated_now();
  was_in_vain_ = false;
  const Word result = bridge::call(function, dialect, call.words.data());
  ++account.calls;
  account.time += simulated_now() - start;
  if (was_in_vain_) {
    last_poll_ = &function;
    const Seconds before = polling_;
    poll_again(spin_.period());
    account.time += polling_ - before;
    spin_.note(own_code, {{call.caller_state, stack_end_}, globals_, std::as_bytes(std::span(this, 1))});
  } else if (!function.is_local) {
    make_progress();
  }
  call_ = outer;
  return result;
}

void ProgramRank::found_nothing(bool waits) {
  was_in_vain_ = !waits;
  if (!waits) return;
  // The call is charged with the time that passes within it, so it must not be charged twice.
  const Seconds gathered = std::exchange(polling_, {});
  poll_again(1);
  simgrid::s4u::this_actor::sleep_for(std::exchange(polling_, gathered).value);
}

void ProgramRank::poll_again(long period) {
  if (!polls_since_) polls_since_ = simulated_now();
  polling_ += poll_time;
  is_spinning_ = period > 0;
  if (!is_spinning_) {
    job_.note_progress();
  } else if (job_.has_news_coming()) {
    polling_ += (simulated_now() - *polls_since_) * (lateness / static_cast<double>(period));
  }
}

void ProgramRank::make_progress() {
  polls_since_.reset();
  spin_.reset();
  is_spinning_ = false;
  job_.note_progress();
}

GateResult ProgramRank::call_blas(const BlasRoutine& routine, void* real, const GateCall& call) {
  {
    const Outside outside(*this);
    make_progress();
    Work work = routine.work(call);
    job_.account().prediction.tally += {work.flops, work.bytes, 0, {}};
    // In the kernels' model a copy within the caches is free, for their rates cover it. Here a word counts as a flop.
    if (work.flops == Flops()) work.flops = Flops(work.bytes.value / word_size(work.precision));
    spend(job_.account().blas, [&] { machine_.value().state(work); });
  }
  // Level 1 costs little, moves data, and gives the results that programs branch on.
  if (job_.run().skips_blas && routine.level > 1) return {};
  const GateResult result = pass_on(real, call, routine.returns);
  resumed_at_ = host_time();
  return result;
}

Seconds ProgramRank::now() {
  const Outside outside(*this);
  make_progress();
  computation_ += clock_time;
  catch_up(least_piece);
  return last_reading_ = std::max(last_reading_, simulated_now() + computation_ + polling_);
}

void ProgramRank::sleep(Seconds time) {
  const Outside outside(*this);
  make_progress();
  catch_up({});
  spend(job_.account().asleep, [&] { simgrid::s4u::this_actor::sleep_for(time.value); });
}

void ProgramRank::compute(Flops flops) { computation_ += flops / job_.cluster().platform().dense.rate; }

void ProgramRank::compute(Seconds on_host) { computation_ += on_host * job_.account().host_ratio; }

int ProgramRank::node() const {
  const Layout& layout = job_.cluster().layout();
  return layout.socket_of(rank_) / layout.sockets_per_node();
}

void ProgramRank::call_back(const std::function<void()>& code) {
  resume();
  code();
  const Seconds gathered = computation_;
  leave();
  computation_ = gathered;
}

void ProgramRank::time(const std::function<void()>& work) {
  const Seconds gathered = computation_;
  const Seconds start = host_time();
  work();
  computation_ = gathered + (host_time() - start) * job_.account().host_ratio;
}

std::string ProgramRank::whereabouts() const {
  if (has_ended_) return "has ended";
  if (call_.function == nullptr) return "is in its own code";
  return fmt::format("{} in {}", is_spinning_ ? "polls" : "waits",
                     describe(*call_.function, call_.dialect, call_.words));
}

}  // namespace joulecast
