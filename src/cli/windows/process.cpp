#include "cli/process.h"

#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <future>

#include "base/environment.h"
#include "base/error.h"
#include "base/shared_library.h"
#include "base/windows/win32.h"

// clang-format off: after windows.h
#include <psapi.h>
// clang-format on

namespace vulkite::cli {
namespace {

// They tell a copy what to do, and the inherited pipe to answer on. Drivers print to stdout.
constexpr const char* kTaskVariable = "VULKITE_COPY_TASK";
constexpr const char* kPipeVariable = "VULKITE_COPY_PIPE";

void require_started(BOOL succeeded) {
  if (succeeded != FALSE) return;
  fail(ErrorCode::kInternal, "cannot start a process: {}", windows_error_text(GetLastError()));
}

// Skips the exit handlers of drivers.
[[noreturn]] void answer(Work work, std::string_view task) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);  // a crash ends it without a dialog
  auto* const pipe = std::bit_cast<HANDLE>(std::stoull(environment_variable(kPipeVariable)));
  SetHandleInformation(pipe, HANDLE_FLAG_INHERIT, 0);
  const std::string text = work(task);
  DWORD written = 0;
  WriteFile(pipe, text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
  std::fflush(stdout);
  TerminateProcess(GetCurrentProcess(), written == text.size() ? EXIT_SUCCESS : EXIT_FAILURE);
  std::abort();
}

OwnedHandle start_copy(std::string_view task, OwnedHandle pipe) {
  require_started(SetHandleInformation(pipe.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
  set_environment_variable(kTaskVariable, std::string(task));
  set_environment_variable(kPipeVariable, std::to_string(std::bit_cast<uintptr_t>(pipe.get())));
  std::wstring arguments = GetCommandLineW();
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION copy{};
  require_started(CreateProcessW(own_library_path().c_str(), arguments.data(), nullptr, nullptr,
                                 TRUE, 0, nullptr, nullptr, &startup, &copy));
  CloseHandle(copy.hThread);
  set_environment_variable(kTaskVariable, "");
  return OwnedHandle(copy.hProcess);
}

std::string read_to_end(HANDLE pipe) {
  std::string text;
  std::array<char, 4096> chunk{};
  for (DWORD count = 0; ReadFile(pipe, chunk.data(), chunk.size(), &count, nullptr) != FALSE;) {
    text.append(chunk.data(), count);
  }
  return text;
}

}  // namespace

// This sets both the C runtime's copy and the system's.
void set_environment_variable(const char* name, const std::string& value) {
  _putenv_s(name, value.c_str());
}

uint64_t host_peak_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.PeakWorkingSetSize;
}

std::expected<std::string, std::string> run_apart(Work work, std::string_view task,
                                                  unsigned limit_seconds) {
  if (const std::string own = environment_variable(kTaskVariable); !own.empty()) answer(work, own);

  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  require_started(CreatePipe(&read_end, &write_end, nullptr, 0));
  const OwnedHandle pipe(read_end);
  const OwnedHandle copy = start_copy(task, OwnedHandle(write_end));
  auto reading = std::async(std::launch::async, read_to_end, pipe.get());
  if (WaitForSingleObject(copy.get(), limit_seconds * 1000) != WAIT_OBJECT_0) {
    TerminateProcess(copy.get(), EXIT_FAILURE);
    return std::unexpected(fmt::format("no answer in {} s", limit_seconds));
  }
  DWORD status = 0;
  GetExitCodeProcess(copy.get(), &status);
  if (status == 0) return reading.get();
  return std::unexpected(status < 256 ? fmt::format("exit status {}", status)
                                      : fmt::format("exception {:08X}", status));
}

}  // namespace vulkite::cli
