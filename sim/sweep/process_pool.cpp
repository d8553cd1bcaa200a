#include "sim/sweep/process_pool.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "sim/io/arguments.hpp"

namespace joulecast {

ProcessPool::ProcessPool() {
  std::signal(SIGCHLD, SIG_DFL);  // if it were inherited as ignored, no child could be waited for
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&awaited_, signal);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&awaited_, SIGHUP);  // nohup
  sigprocmask(SIG_BLOCK, &awaited_, &earlier_mask_);
}

ProcessPool::~ProcessPool() {
  // A launcher needs a moment to end its ranks.
  for (const Child& child : children_) kill(child.pid, SIGTERM);
  for (int tries = 0; tries < 50 && !children_.empty(); ++tries) {
    const timespec patience{0, 100'000'000};
    sigtimedwait(&awaited_, nullptr, &patience);
    children_.remove_if([](const Child& child) { return waitpid(child.pid, nullptr, WNOHANG) != 0; });
  }
  for (const Child& child : children_) kill(child.pid, SIGKILL);
  for (const Child& child : children_) waitpid(child.pid, nullptr, 0);
  sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

void ProcessPool::start(std::size_t id, std::vector<std::string> command, std::string_view input) {
  const std::vector<char*> arguments = argument_vector(command);
  const MemoryFile input_file(input);
  std::list<Child> fresh(1);
  Child& child = fresh.front();
  child.id = id;
  const pid_t parent = getpid();
  child.pid = fork();
  if (child.pid < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker; lower --jobs");
  if (child.pid != 0) {
    children_.splice(children_.end(), fresh);
    return;
  }
  // The child keeps SIGINT blocked: Ctrl-C reaches it too, and only its parent should act on that.
  sigset_t mask = earlier_mask_;
  sigaddset(&mask, SIGINT);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(input_file.descriptor(), STDIN_FILENO);
  dup2(child.output.descriptor(), STDOUT_FILENO);
  dup2(child.errors.descriptor(), STDERR_FILENO);
  if (getppid() == parent) execvp(arguments.front(), arguments.data());
  std::perror(("joulecast: cannot run " + command.front()).c_str());
  _exit(EXIT_FAILURE);
}

std::vector<ProcessPool::Exit> ProcessPool::wait(std::chrono::milliseconds patience) {
  const timespec timeout{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
  if (const int signal = sigtimedwait(&awaited_, nullptr, &timeout); signal > 0 && signal != SIGCHLD) {
    interruption_ = signal;
  }
  std::vector<Exit> ended;
  children_.remove_if([&](const Child& child) {
    int status = 0;
    if (waitpid(child.pid, &status, WNOHANG) != child.pid) return false;
    ended.push_back({child.id, WEXITSTATUS(status), WIFSIGNALED(status) ? WTERMSIG(status) : 0, child.output.content(),
                     child.errors.content()});
    return true;
  });
  return ended;
}

ProcessPool::Exit run_to_end(std::vector<std::string> command, std::string_view input,
                             const std::function<void()>& tick) {
  ProcessPool pool;
  pool.start(0, std::move(command), input);
  for (;;) {
    const std::vector<ProcessPool::Exit> ended = pool.wait(std::chrono::milliseconds(250));
    if (pool.interruption() != 0) throw Interrupted(pool.interruption());
    if (!ended.empty()) return ended.front();
    if (tick) tick();
  }
}

}  // namespace joulecast
