#include "host/trace.h"

#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <system_error>

#include "base/error.h"
#include "base/paths.h"

namespace vulkite::host {
namespace {

std::string as_json_string(std::string_view name) {
  std::string quoted = fmt::format("\"{}\"", name);
  if (nlohmann::json::accept(quoted)) return quoted;
  return nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// ONNX Runtime 1.25 writes a node's name between quotes as it is, and no version checks that it is
// UTF-8.
std::string escape_names(std::string_view trace) {
  constexpr std::string_view kBefore = R"("ph" : "X","name" :")";
  constexpr std::string_view kAfter = R"(","args" : {)";
  std::string escaped;
  for (size_t found = trace.find(kBefore); found != std::string_view::npos;
       found = trace.find(kBefore)) {
    const size_t start = found + kBefore.size();
    const size_t end = trace.rfind(kAfter, trace.find(kBefore, start));
    if (end == std::string_view::npos || end < start) break;
    escaped += trace.substr(0, start - 1);
    escaped += as_json_string(trace.substr(start, end - start));
    trace.remove_prefix(end + 1);
  }
  return escaped.append(trace);
}

void repair(const std::filesystem::path& file) {
  std::ostringstream written;
  written << std::ifstream(file).rdbuf();
  const std::string trace = escape_names(written.view());
  if (!nlohmann::json::accept(trace)) {
    fail(ErrorCode::kInternal, "ONNX Runtime's profile is not JSON, and cannot be repaired");
  }
  if (trace != written.view() && !(std::ofstream(file) << trace << std::flush)) {
    fail(ErrorCode::kInternal, "cannot write '{}': {}", to_text(file),
         std::generic_category().message(errno));
  }
}

}  // namespace

Trace::Trace() try : folder_(std::filesystem::temp_directory_path(), "vulkite-trace-") {
} catch (const Error& error) {
  fail(error.code(), "tracing needs a temporary folder, and cannot make one in '{}': {}",
       to_text(std::filesystem::temp_directory_path()), error.what());
}

void Trace::enable(OrtSessionOptions* settings) const {
  check(ort().EnableProfiling(settings, (folder_.path() / "trace").c_str()));
}

void Trace::save(OrtSession* session, const std::filesystem::path& path) {
  if (file_.empty()) {
    OrtAllocator* allocator = host_allocator();
    char* name = nullptr;
    check(ort().SessionEndProfiling(session, allocator, &name));
    file_ = to_path(name);
    allocator->Free(allocator, name);
  }
  repair(file_);
  std::error_code error;
  std::filesystem::copy_file(file_, path, std::filesystem::copy_options::overwrite_existing, error);
  if (error) {
    fail(ErrorCode::kInvalidArgument, "cannot write the trace to the path '{}': {}", to_text(path),
         error.message());
  }
}

}  // namespace vulkite::host
