#include "io/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <optional>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/phrases.h"
#include "base/remote_error.h"

namespace berth {
namespace {

using Kind = RemoteError::Kind;

constexpr std::size_t kMostOutputMib = 16;
constexpr int kSignalledStatus = 128;  // Plus the signal's number, as shells report it.

RemoteError start_failure(const std::string& program, int error_number) {
  return {Kind::kRefused, program, "cannot be started: " + std::generic_category().message(error_number)};
}

// Collects one of a program's outputs.
class Pipe {
 public:
  explicit Pipe(const std::string& program) {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw start_failure(program, errno);
    fcntl(ends_[0], F_SETFL, O_NONBLOCK);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_) close(end);
  }

  int inlet() const { return ends_[1]; }
  pollfd watch() const { return {.fd = ends_[0], .events = POLLIN}; }

  // Returns whether there was anything to read.
  bool read_into(std::string& text) const {
    std::array<char, 1U << 16U> block{};
    const ssize_t count = read(ends_[0], block.data(), block.size());
    if (count > 0) text.append(block.data(), count);
    return count > 0;
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(std::move(text));
  }
  for (const auto& [name, value] : added) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// It leads a process group, so that Ctrl-C does not reach it, and its own children can be killed with it.
class Child {
 public:
  Child(std::vector<std::string> words, std::vector<std::string> environment, const Pipe& out,
        const Pipe& err) {
    const std::vector<char*> arguments = pointers_to(words);
    const std::vector<char*> variables = pointers_to(environment);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, out.inlet(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, err.inlet(), STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure =
        posix_spawnp(&id_, arguments.front(), &files, &attributes, arguments.data(), variables.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw start_failure(words.front(), failure);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (status_) return;
    kill(-id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  // Absent while it runs.
  std::optional<int> status() {
    int outcome = 0;
    if (!status_ && waitpid(id_, &outcome, WNOHANG) == id_)
      status_ = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : kSignalledStatus + WTERMSIG(outcome);
    return status_;
  }

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace

ProgramResult run_process(const std::vector<std::string>& words,
                          const std::map<std::string, std::string>& environment, Millis timeout_ms) {
  constexpr int kGlanceMs = 5;
  ensure(!words.empty(), "a command names its program");
  const std::string& program = words.front();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout_ms);
  const Pipe out(program);
  const Pipe err(program);
  Child child(words, environment_with(environment), out, err);

  ProgramResult result;
  while (true) {
    // Asked before reading, so that nothing that it wrote on its way out is missed.
    const std::optional<int> status = child.status();
    const bool more_out = out.read_into(result.out);
    const bool more_err = err.read_into(result.err);
    if (status && !more_out && !more_err) {
      result.status = *status;
      return result;
    }
    if (result.out.size() + result.err.size() > kMostOutputMib << 20U)
      throw RemoteError(Kind::kBroken, program, "wrote over " + std::to_string(kMostOutputMib) + " MiB");
    if (std::chrono::steady_clock::now() > deadline)
      throw RemoteError(Kind::kUnreachable, program, "timed out after " + pause_text(timeout_ms));
    std::array watched{out.watch(), err.watch()};
    poll(watched.data(), watched.size(), kGlanceMs);
  }
}

}  // namespace berth
