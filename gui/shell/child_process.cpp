#include "gui/shell/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <optional>
#include <system_error>
#include <utility>

namespace stepcast {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
constexpr int milliseconds_between_looks = 20;

// A signal's handler can be told in no other way.
std::atomic<pid_t> running_child;  // NOLINT(*-avoid-non-const-global-variables)

// The child leads a process group, which holds whatever it has started.
void stop_child() {
  const pid_t child = running_child;
  if (child == 0) return;
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);
  running_child = 0;
}

void stop_child_and_end(int signal) {
  stop_child();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Stops the child when this goes, or when a signal ends the process.
class ChildGuard {
 public:
  ChildGuard() {
    for (std::size_t i = 0; i < ending_signals.size(); ++i) {
      sigaction(ending_signals[i], nullptr, &before_[i]);
      if (before_[i].sa_handler != SIG_IGN) std::signal(ending_signals[i], stop_child_and_end);
    }
  }
  ~ChildGuard() {
    stop_child();
    for (std::size_t i = 0; i < ending_signals.size(); ++i)
      sigaction(ending_signals[i], &before_[i], nullptr);
  }
  ChildGuard(const ChildGuard&) = delete;
  ChildGuard& operator=(const ChildGuard&) = delete;

 private:
  std::array<struct sigaction, ending_signals.size()> before_{};
};

class Pipe {
 public:
  Pipe() {
    if (pipe(ends_.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    for (const int end : ends_) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  ~Pipe() {
    for (const int end : ends_) close(end);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  int entrance() const { return ends_[1]; }

  // Empty if nothing comes for a moment.
  std::string read_some() const {
    pollfd wanted{.fd = ends_[0], .events = POLLIN};
    if (poll(&wanted, 1, milliseconds_between_looks) <= 0) return "";
    std::array<char, 4096> bytes{};
    const ssize_t count = read(ends_[0], bytes.data(), bytes.size());
    return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }

 private:
  std::array<int, 2> ends_{};
};

pid_t spawn(std::vector<std::string>& words, int stderr_file) {
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, stderr_file, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const int failure = posix_spawn(&child, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), words.front());
  return child;
}

// It leaves the child unreaped, so that its number cannot pass to another process yet.
std::optional<int> exit_status_of(pid_t child) {
  siginfo_t end{};
  if (waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) != 0)
    throw std::system_error(errno, std::generic_category(), "waitid");
  if (end.si_pid == 0) return std::nullopt;
  return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

}  // namespace

int run_child(std::vector<std::string> words, const std::function<void(std::string)>& take_line,
              const Progress& progress) {
  const Pipe errors;
  const ChildGuard guard;
  const pid_t child = running_child = spawn(words, errors.entrance());

  std::string line;
  while (true) {
    progress.check();
    const std::optional<int> status = exit_status_of(child);
    const std::string text = errors.read_some();
    for (const char letter : text)
      letter == '\n' ? take_line(std::exchange(line, "")) : line.push_back(letter);
    if (!status || !text.empty()) continue;
    if (!line.empty()) take_line(line);
    return *status;
  }
}

}  // namespace stepcast
