#include "host/trace.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace vulkite::host {

Trace::Trace() {
  std::string name = std::filesystem::temp_directory_path() / "vulkite-trace-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    fail(ErrorCode::kInternal, "tracing needs a temporary folder, and cannot make '{}': {}", name,
         std::generic_category().message(errno));
  }
  folder_ = name;
}

Trace::~Trace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Trace::enable(OrtSessionOptions* settings) const {
  check(ort().EnableProfiling(settings, (folder_ / "trace").c_str()));
}

void Trace::save(OrtSession* session, const std::filesystem::path& path) {
  if (file_.empty()) {
    OrtAllocator* allocator = host_allocator();
    char* name = nullptr;
    check(ort().SessionEndProfiling(session, allocator, &name));
    file_ = name;
    allocator->Free(allocator, name);
  }
  std::error_code error;
  std::filesystem::copy_file(file_, path, std::filesystem::copy_options::overwrite_existing, error);
  if (error) {
    fail(ErrorCode::kInvalidArgument, "cannot write the trace to the path '{}': {}", path.string(),
         error.message());
  }
}

}  // namespace vulkite::host
