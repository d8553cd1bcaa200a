#include "sim/engine/program/crashes.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <simgrid/s4u/Actor.hpp>

#include "sim/engine/program/program_job.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

using bridge::Word;

constexpr std::array crashes = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/// As addr2line takes it.
std::string place_of(const ProgramRank& rank, Word address) {
  const Word original = rank.copy().original(address);
  Dl_info info{};
  if (original == address || dladdr(bridge::as<void*>(original), &info) == 0) return "";
  return fmt::format(" at {}+{:#x}", printable(std::filesystem::path(info.dli_fname).filename().string()),
                     original - bridge::word_of(info.dli_fbase));
}

/// SimGrid itself copies a message, between the turns of the ranks. The buffer starts at or below the fault.
const ProgramRank& lender_of(const std::deque<ProgramRank>& ranks, Word fault) {
  return *std::ranges::min_element(ranks, {}, [&](const ProgramRank& rank) {
    Word nearest = -1;
    for (const Word buffer : rank.lent()) nearest = buffer == 0 ? nearest : std::min(nearest, fault - buffer);
    return nearest;
  });
}

void report(int signal, siginfo_t* info, void* context) {
  // The heap may be broken, so this must not wait for it for ever.
  std::signal(SIGALRM, SIG_DFL);
  alarm(5);
  std::deque<ProgramRank>& ranks = ProgramJob::current()->ranks();
  const std::string cause = fmt::format("crashed ({})", strsignal(signal));
  const int status = 128 + signal;
  if (ProgramRank* const rank = ProgramRank::running())
    rank->abort(cause + place_of(*rank, static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]), status);
  if (gettid() != getpid()) ProgramJob::fail("a thread of the program " + cause, status);
  if (!simgrid::s4u::Actor::is_maestro() && SimulatedRank::current() != nullptr) {
    ProgramRank& rank = ranks.at(std::stoi(simgrid::s4u::this_actor::get_name()));
    rank.abort(fmt::format("{} while it {}", cause, rank.whereabouts()), status);
  }
  if (signal == SIGABRT) ProgramJob::fail("SimGrid has given up", status);
  ProgramJob::fail(fmt::format("rank {} {} in the buffer of a message",
                               lender_of(ranks, bridge::word_of(info->si_addr)).rank(), cause),
                   status);
}

}  // namespace

bool is_crash(int signal) { return std::ranges::contains(crashes, signal); }

void report_crashes() {
  // A rank's own stack may have overflowed.
  static std::array<std::byte, 1U << 18U> room;
  const stack_t stack{room.data(), 0, room.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = report;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  for (const int signal : crashes) sigaction(signal, &action, nullptr);
  std::signal(SIGINT, SIG_DFL);
}

}  // namespace joulecast
