#include <new>

#include "host/c_boundary.h"

namespace vulkite::host {
namespace {

// Its address is the error that needs no memory.
vulkite_error* out_of_memory() {
  static char marker = 0;
  return reinterpret_cast<vulkite_error*>(&marker);
}

Error current_exception_as_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {ErrorCode::kInternal, error.what()};
  } catch (...) {
    return {ErrorCode::kInternal, "an unknown exception was thrown"};
  }
}

vulkite_error_code public_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidArgument:
      return VULKITE_ERROR_INVALID_ARGUMENT;
    case ErrorCode::kNotFound:
      return VULKITE_ERROR_NOT_FOUND;
    case ErrorCode::kUnsupported:
      return VULKITE_ERROR_UNSUPPORTED;
    case ErrorCode::kOutOfMemory:
      return VULKITE_ERROR_OUT_OF_MEMORY;
    case ErrorCode::kDeviceLost:
      return VULKITE_ERROR_DEVICE_LOST;
    case ErrorCode::kInternal:
      break;
  }
  return VULKITE_ERROR_OTHER;
}

}  // namespace

vulkite_error* current_error() noexcept {
  try {
    return make_handle<vulkite_error>(std::make_shared<Error>(current_exception_as_error()));
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
}

}  // namespace vulkite::host

using namespace vulkite;
using namespace vulkite::host;

const char* vulkite_version() { return VULKITE_VERSION; }

vulkite_error_code vulkite_error_get_code(const vulkite_error* error) {
  if (error == out_of_memory()) return VULKITE_ERROR_OUT_OF_MEMORY;
  return ask(error, [](const Error& self) { return public_code(self.code()); });
}

const char* vulkite_error_message(const vulkite_error* error) {
  if (error == out_of_memory()) return "the host is out of memory";
  return ask(error, [](const Error& self) { return self.what(); });
}

void vulkite_error_release(vulkite_error* error) { release(error); }
