#include "sim/engine/program/program_job.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Link.hpp>

#include "sim/engine/launcher.hpp"
#include "sim/engine/program/crashes.hpp"
#include "sim/engine/program/host_clock.hpp"
#include "sim/engine/simulated_job.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

ProgramJob* current_job = nullptr;
std::string exchange_file;

[[noreturn]] void answer(ProgramAnswer content, int status) {
  if (const auto file = current_job != nullptr ? current_job->program().plug_in_with_mpi() : std::nullopt) {
    content = ProgramFailure{fmt::format(
        "it loaded {} with dlopen, and MPI cannot be simulated from there; link it instead", printable(*file))};
    status = 1;
  }
  std::fflush(nullptr);
  ProcessState::restore_first();
  std::ofstream(exchange_file) << to_json(content);
  std::_Exit(status);
}

ProgramRequest take_request() {
  const char* const file = std::getenv(exchange_variable);
  if (file == nullptr) fatal("this is started by \"joulecast run\"");
  exchange_file = file;
  ProgramRequest request = program_request_from_json(read_text(exchange_file, 1));
  std::filesystem::resize_file(exchange_file, 0);
  // A command that the program starts is not simulated.
  unsetenv(exchange_variable);
  request.preload.empty() ? unsetenv("LD_PRELOAD") : setenv("LD_PRELOAD", request.preload.c_str(), 1);
  return request;
}

/// The ranks share one process's limits.
void prepare_process() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  // As under mpirun.
  setlinebuf(stdout);
}

std::vector<std::string> program_options() {
  constexpr rlim_t least_stack = 1U << 20U;
  constexpr rlim_t most_stack = 1U << 30U;
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  std::vector<std::string> options = simgrid_options();
  // Errors, deadlocks and the time of polling are handled here.
  options.insert(
      options.end(),
      {"--log=root.thres:critical", "--log=no_loc", "--log=ker_engine.app:file:/dev/null", "--log=ker_engine.add:no",
       "--cfg=smpi/errors-are-fatal:no", "--cfg=smpi/iprobe:0", "--cfg=contexts/guard-size:256",
       fmt::format("--cfg=contexts/stack-size:{}", std::clamp(stack.rlim_cur, least_stack, most_stack) / 1024)});
  return options;
}

/// Without files, whose pages count once for each rank that has touched them.
Bytes peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  double all = 0;
  double resident = 0;
  double of_files = 0;
  std::ifstream("/proc/self/statm") >> all >> resident >> of_files;
  return Bytes(1024.0 * static_cast<double>(usage.ru_maxrss) - of_files * getpagesize());
}

/// Such as "0, 2-5".
std::string list_of(const std::vector<int>& ranks) {
  std::vector<std::string> parts;
  for (auto first = ranks.begin(); first != ranks.end();) {
    const auto gap = std::adjacent_find(first, ranks.end(), [](int one, int next) { return next != one + 1; });
    const auto last = gap == ranks.end() ? gap - 1 : gap;
    parts.push_back(first == last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

void simulate_program(const std::function<LoadedProgram()>& load, const std::vector<std::string>& arguments) {
  try {
    const ProgramRequest request = take_request();
    prepare_process();
    const auto [handle, main] = load();
    const Program program(handle, main, request.run.allows_missing);
    std::optional<ProgramJob> job;
    launch(request.platform_file, request.run.ranks,
           {.rank_main = [&](int rank) { job.value().ranks()[rank].run(arguments); },
            .options = program_options(),
            .on_deadlock = [&] { job.value().report_deadlock(); },
            .prepare =
                [&] {
                  job.emplace(program, request.run, loaded_platform());
                  report_crashes();
                }});
    ProgramJob::fail("the simulation ended before the program did", 1);
  } catch (const InputError& error) {
    answer(ProgramFailure{error.what(), true}, 1);
  } catch (const std::exception& error) {
    ProgramJob::fail(error.what(), 1);
  }
}

ProgramJob::ProgramJob(const Program& program, const ProgramRun& run, const PlacedPlatform& placed)
    : program_(program),
      run_(run),
      cluster_(placed.platform, placed.placement, run.ranks),
      billing_{run.throttle, program.main_class(), {}},
      links_(simgrid::s4u::Engine::get_instance()->get_all_links()) {
  account_.host_ratio = run.host_ratio ? *run.host_ratio : host_rate() / placed.platform.sparse.rate;
  for (const bridge::Function& each : bridge::functions())
    account_.calls.push_back({fmt::format("MPI_{}", each.name), 0, {}});
  for (int rank = 0; rank < run.ranks; ++rank) ranks_.emplace_back(*this, rank);
  cluster_.start_billing(billing_.throttle, billing_.main_class);
  current_job = this;
}

ProgramJob* ProgramJob::current() { return current_job; }

void ProgramJob::fail(std::string cause, int status) { answer(ProgramFailure{std::move(cause)}, status); }

bool ProgramJob::has_news_coming() {
  constexpr long most_idle_polls = 2'000'000;
  if (working_ > 0 || std::ranges::any_of(links_, &simgrid::s4u::Link::is_used)) {
    note_progress();
    return true;
  }
  if (idle_polls_++ == 0) idle_since_ = simulated_now();
  // A message uses no link until its latency has passed.
  const Platform& platform = cluster_.platform();
  const Seconds latency =
      std::max({platform.within_socket.latency, platform.between_sockets.latency, platform.network.latency}) *
      (platform.network.bulk_latency / platform.network.latency);
  if (idle_polls_ > most_idle_polls && simulated_now() - idle_since_ > 2 * latency) report_deadlock();
  return false;
}

void ProgramJob::report_deadlock() const {
  constexpr std::size_t most_lines = 12;
  std::vector<std::pair<std::string, std::vector<int>>> groups;
  for (const ProgramRank& each : ranks_) {
    const std::string where = each.whereabouts();
    auto group = std::ranges::find(groups, where, &decltype(groups)::value_type::first);
    if (group == groups.end()) group = groups.insert(group, {where, {}});
    group->second.push_back(each.rank());
  }
  std::string text = fmt::format("the ranks are deadlocked after {:.3g} s of simulated time:", simulated_now().value);
  for (const auto& [where, ranks] : std::span(groups).first(std::min(groups.size(), most_lines)))
    text += fmt::format("\n  {} {} {}", ranks.size() == 1 ? "rank" : "each of ranks", list_of(ranks), where);
  fail(text + (groups.size() > most_lines ? "\n  and so on" : ""), 1);
}

void ProgramJob::end(ProgramRank& rank, int status) {
  int is_finalised = 0;
  const bridge::Word flag = bridge::word_of(&is_finalised);
  bridge::call(*bridge::find_function("Finalized"), bridge::Dialect::smpi, &flag);
  // As mpirun does, for the others might wait for it.
  if (status != 0 && is_finalised == 0) rank.abort(fmt::format("exited with status {}", status), status);
  if (account_.exit_status == 0) account_.exit_status = status;

  sum_of_ends_ += simulated_now();
  if (++ended_ == run_.ranks) finish();
  // SMPI needs the actor for as long as messages may be sent to it.
  for (;;) cluster_.meet();
}

void ProgramJob::finish() {
  account_.ended = std::max(Seconds(), simulated_now() * run_.ranks - sum_of_ends_);
  account_.prediction.bill = cluster_.finish_billing();
  account_.prediction.useful_flops = account_.prediction.tally.flops;
  std::erase_if(account_.calls, [](const CallTime& each) { return each.calls == 0; });
  std::ranges::stable_sort(account_.calls, std::greater(), &CallTime::time);
  account_.memory = peak_memory();
  answer(account_, account_.exit_status);
}

}  // namespace joulecast
