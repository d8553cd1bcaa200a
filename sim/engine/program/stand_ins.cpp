#include "sim/engine/program/stand_ins.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <getopt.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <future>
#include <map>
#include <thread>
#include <tuple>

#include "sim/engine/program/crashes.hpp"
#include "sim/engine/program/program_rank.hpp"

namespace joulecast {
namespace {

ProgramRank* rank() { return ProgramRank::running(); }

LibraryState& state() {
  static LibraryState of_other_threads;
  return rank() != nullptr ? rank()->library() : of_other_threads;
}

/// An executable has its own copies of the C library's variables that it uses.
template <class Value>
Value& own(Value& variable) {
  return rank() == nullptr ? variable : *bridge::as<Value*>(rank()->moved(bridge::word_of(&variable)));
}

const pid_t simulation = getpid();

template <bool runs_handlers>
[[noreturn]] void end(int status) {
  if (rank() != nullptr && getpid() == simulation) rank()->exit(status, runs_handlers);
  if (runs_handlers) std::fflush(nullptr);
  std::_Exit(status);
}

int at_exit(void (*handler)(void*), void* argument) {
  if (rank() != nullptr) rank()->at_exit([=] { handler(argument); });
  return 0;
}

// The Fortran library and others would print a backtrace of the simulator, and not say which rank has crashed.
sighandler_t handle(int number, sighandler_t handler) { return is_crash(number) ? SIG_DFL : signal(number, handler); }

int handle_with(int number, const struct sigaction* action, struct sigaction* earlier) {
  return sigaction(number, is_crash(number) ? nullptr : action, earlier);
}

template <class Change>
auto change_files(const Change& change) {
  if (rank() == nullptr) return change();
  ProcessState::before_change();
  const auto result = change();
  rank()->process().after_change();
  return result;
}

bool is_standard(const FILE* file) { return file == stdin || file == stdout || file == stderr; }

FILE* reopen(const char* name, const char* mode, FILE* file) {
  if (file == stdin && name != nullptr && rank() != nullptr) {
    FILE* const opened = std::fopen(name, mode);
    if (opened == nullptr) return nullptr;
    change_files([&] { return dup2(fileno(opened), STDIN_FILENO); });
    state().has_input = true;
    return stdin = own(stdin) = opened;
  }
  if (!is_standard(file) || name == nullptr) return std::freopen(name, mode, file);
  // The stream itself is that of all ranks, and must outlive a failure.
  FILE* const opened = std::fopen(name, mode);
  if (opened == nullptr) return nullptr;
  change_files([&] { return dup2(fileno(opened), fileno(file)); });
  std::fclose(opened);
  return file;
}

int duplicate_to(int from, int to) {
  return to > STDERR_FILENO ? dup2(from, to) : change_files([&] { return dup2(from, to); });
}

int close_file(int file) {
  if (file < 0 || file > STDERR_FILENO || rank() == nullptr || getpid() != simulation) return close(file);
  static const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  return std::min(duplicate_to(nothing, file), 0);
}

/// As under mpirun, only the first rank gets the job's input.
ssize_t read_file(int file, void* buffer, std::size_t size) {
  const bool has_none = file == STDIN_FILENO && rank() != nullptr && rank()->rank() > 0 && !state().has_input;
  return has_none ? 0 : read(file, buffer, size);
}

/// Either form of std::filesystem::current_path that sets it.
template <const char* symbol>
void change_directory(const void* path, void* error) {
  static const auto original = reinterpret_cast<void (*)(const void*, void*)>(dlsym(RTLD_DEFAULT, symbol));
  change_files([&] {
    original(path, error);
    return 0;
  });
}
// NOLINTBEGIN(modernize-avoid-c-arrays): they are template arguments
constexpr char set_path[] = "_ZNSt10filesystem12current_pathERKNS_7__cxx114pathE";
constexpr char try_path[] = "_ZNSt10filesystem12current_pathERKNS_7__cxx114pathERSt10error_code";
// NOLINTEND(modernize-avoid-c-arrays)

int host_name(char* name, std::size_t size) {
  if (rank() == nullptr) return gethostname(name, size);
  std::snprintf(name, size, "node-%d", rank()->node());
  return 0;
}

/// Programs seed random numbers and name files with it. That of an idle thread is unique, and leads to this process.
pid_t process_id() {
  if (rank() == nullptr || rank()->rank() == 0 || getpid() != simulation) return getpid();
  if (state().process_id != 0) return state().process_id;
  std::promise<pid_t> promise;
  std::future<pid_t> id = promise.get_future();
  std::thread([promise = std::move(promise)]() mutable {
    promise.set_value(gettid());
    for (;;) pause();
  }).detach();
  return state().process_id = id.get();
}

template <auto parse, class... Arguments>
int next_option(Arguments... arguments) {
  std::tie(optind, opterr) = std::tie(own(optind), own(opterr));
  const int result = parse(arguments...);
  std::tie(own(optind), own(optopt), own(optarg)) = std::tie(optind, optopt, optarg);
  return result;
}

template <class Number, auto next, auto generator>
auto draw() {
  Number number = 0;
  next(&(state().*generator), &number);
  return number;
}

/// A process has 1,024 keys, and each copy of the Fortran library takes some. So all ranks' first keys are one key, and
/// so on; their values are kept apart here.
std::vector<pthread_key_t> keys;

int create_key(pthread_key_t* key, void (*destructor)(void*)) {
  if (rank() == nullptr) return pthread_key_create(key, destructor);
  std::vector<const void*>& values = state().specifics;
  if (values.size() == keys.size()) {
    if (const int error = pthread_key_create(key, nullptr); error != 0) return error;
    keys.push_back(*key);
  }
  *key = keys[values.size()];
  values.push_back(nullptr);
  return 0;
}

const void** specific(pthread_key_t key) {
  if (rank() == nullptr) return nullptr;
  const std::size_t position = std::ranges::find(keys, key) - keys.begin();
  return position < state().specifics.size() ? &state().specifics[position] : nullptr;
}

int set_specific(pthread_key_t key, const void* value) {
  if (specific(key) == nullptr) return pthread_setspecific(key, value);
  *specific(key) = value;
  return 0;
}

}  // namespace

void* stand_in(std::string_view symbol) {
#define AS(name, ...) {#name, reinterpret_cast<void*>(+(__VA_ARGS__))}
// smpicc renames these.
#define BOTH(name, ...) AS(name, __VA_ARGS__), AS(smpi_##name, __VA_ARGS__)
  using Words = char* const*;
  static const std::map<std::string_view, void*> all = {
      BOTH(exit, end<true>),
      AS(_exit, end<false>),
      AS(_Exit, end<false>),
      AS(quick_exit, end<false>),
      AS(__cxa_atexit, at_exit),
      AS(__cxa_thread_atexit, at_exit),
      AS(__cxa_finalize, [] {}),
      // The job looks at what was loaded when it ends.
      AS(dlclose, [] { return 0; }),
      AS(gethostname, host_name),
      AS(getpid, process_id),
      AS(signal, handle),
      AS(sigaction, handle_with),

      AS(freopen, reopen),
      AS(freopen64, reopen),
      AS(fclose, [](FILE* file) { return is_standard(file) ? std::fflush(file) : std::fclose(file); }),
      AS(dup2, duplicate_to),
      AS(close, close_file),
      AS(read, read_file),
      AS(fchdir, [](int folder) { return change_files([&] { return fchdir(folder); }); }),
      {set_path, reinterpret_cast<void*>(change_directory<set_path>)},
      {try_path, reinterpret_cast<void*>(change_directory<try_path>)},
      AS(chdir, [](const char* path) { return change_files([&] { return chdir(path); }); }),
      // It would destroy the buffers through which each rank's std::cout writes.
      AS(_ZNSt8ios_base15sync_with_stdioEb, [] { return true; }),

      BOTH(getopt, next_option<getopt, int, Words, const char*>),
      BOTH(getopt_long, next_option<getopt_long, int, Words, const char*, const option*, int*>),
      BOTH(getopt_long_only, next_option<getopt_long_only, int, Words, const char*, const option*, int*>),
      AS(__posix_getopt, next_option<getopt, int, Words, const char*>),
      AS(strtok, [](char* text, const char* separators) { return strtok_r(text, separators, &state().token); }),
      AS(rand, draw<std::int32_t, random_r, &LibraryState::random>),
      AS(random, [] { return long{draw<std::int32_t, random_r, &LibraryState::random>()}; }),
      AS(srand, [](unsigned seed) { srandom_r(seed, &state().random); }),
      AS(srandom, [](unsigned seed) { srandom_r(seed, &state().random); }),
      AS(drand48, draw<double, drand48_r, &LibraryState::rand48>),
      AS(lrand48, draw<long, lrand48_r, &LibraryState::rand48>),
      AS(mrand48, draw<long, mrand48_r, &LibraryState::rand48>),
      AS(srand48, [](long seed) { srand48_r(seed, &state().rand48); }),

      AS(pthread_key_create, create_key),
      AS(pthread_key_delete, [] { return 0; }),
      AS(pthread_setspecific, set_specific),
      AS(pthread_getspecific,
         [](pthread_key_t key) { return specific(key) != nullptr ? *specific(key) : pthread_getspecific(key); }),
  };
  const auto found = all.find(symbol);
  return found == all.end() ? clock_stand_in(symbol) : found->second;
}

}  // namespace joulecast
