#include "provider/runtime.h"

#include <exception>
#include <filesystem>

#include "base/error.h"

namespace vulkite::provider {
namespace {

// Never ORT_EP_FAIL: Python's run() answers it by moving the whole session to the CPU.
OrtErrorCode to_ort(ErrorCode code) {
  if (code == ErrorCode::kInvalidArgument) return ORT_INVALID_ARGUMENT;
  return code == ErrorCode::kUnsupported ? ORT_NOT_IMPLEMENTED : ORT_FAIL;
}

}  // namespace

void Runtime::log(const OrtLogger* logger, OrtLoggingLevel level, const std::string& message,
                  std::source_location where) const {
  const std::filesystem::path file(where.file_name());
  check(api_->Logger_LogMessage(logger, level, message.c_str(), file.c_str(),
                                static_cast<int>(where.line()), "vulkite"));
}

void Runtime::throw_status(OrtStatus* status) const {
  const OrtOwned<OrtStatus> owned(status, api_->ReleaseStatus);
  const bool invalid = api_->GetErrorCode(status) == ORT_INVALID_ARGUMENT;
  throw Error(invalid ? ErrorCode::kInvalidArgument : ErrorCode::kInternal,
              api_->GetErrorMessage(status));
}

OrtStatus* Runtime::status_of_current_exception() const noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return api_->CreateStatus(to_ort(error.code()), error.what());
  } catch (const std::exception& error) {
    return api_->CreateStatus(ORT_FAIL, error.what());
  } catch (...) {
    return api_->CreateStatus(ORT_FAIL, "an unknown exception reached the vulkite provider");
  }
}

}  // namespace vulkite::provider
