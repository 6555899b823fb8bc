#include "cli/process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "cli/files.h"

namespace vulkite::cli {
namespace {

// Never returns into the parent's code, and skips the exit handlers of drivers.
[[noreturn]] void answer(Work work, std::string_view task, int descriptor) {
  bool written = false;
  try {
    const std::string text = work(task);
    written = write(descriptor, text.data(), text.size()) == std::ssize(text);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "vulkite: %s\n", error.what());
  }
  std::fflush(stdout);
  _exit(written ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace

void set_environment_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no threads yet
}

// Not getrusage(), whose peak may be that of the process that started this one.
uint64_t host_peak_bytes() {
  constexpr std::string_view kKey = "VmHWM:";
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(kKey)) return std::stoull(line.substr(kKey.size())) * 1024;
  }
  return 0;
}

std::expected<std::string, std::string> run_apart(Work work, std::string_view task,
                                                  unsigned limit_seconds) {
  std::signal(SIGCHLD, SIG_DFL);  // if inherited as ignored, the status would be lost
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) fail(ErrorCode::kInternal, "cannot start a process: {}", system_reason());
  if (child == 0) {
    alarm(limit_seconds);
    answer(work, task, ends[1]);
  }
  close(ends[1]);
  std::string text;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), count);
  }
  close(ends[0]);

  int status = 0;
  waitpid(child, &status, 0);
  if (status == 0) return text;
  if (WIFEXITED(status)) return std::unexpected(fmt::format("exit status {}", WEXITSTATUS(status)));
  if (WTERMSIG(status) == SIGALRM) {
    return std::unexpected(fmt::format("no answer in {} s", limit_seconds));
  }
  return std::unexpected(strsignal(WTERMSIG(status)));  // NOLINT(concurrency-mt-unsafe): one thread
}

}  // namespace vulkite::cli
