#include "apps/users_command.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "apps/exit_status.hpp"
#include "sim/io/arguments.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {

int run_command(std::vector<std::string> command) {
  const std::vector<char*> arguments = argument_vector(command);
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t awaited;
  sigset_t earlier;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&awaited, signal);
  pthread_sigmask(SIG_BLOCK, &awaited, &earlier);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &earlier);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front(), nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw InputError(printable(command.front()), fmt::format("cannot be run: {}", std::strerror(error)));
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited, &info);
    if (signal > 0 && signal != SIGCHLD && (info.si_code != SI_KERNEL || (signal != SIGINT && signal != SIGQUIT)))
      kill(child, signal);
  }
  return WIFSIGNALED(status) ? exit_interrupted + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace joulecast
