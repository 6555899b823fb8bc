// Options, and the opening of a session.

#include "host/c_boundary.h"
#include "host/library_search.h"

namespace vulkite::host {
namespace {

std::shared_ptr<Session> open_session(const ModelSource& model,
                                      const vulkite_session_options* options) {
  const auto given = optional_argument(options, "options");
  return std::make_shared<Session>(model, given ? *given : SessionOptions{});
}

}  // namespace
}  // namespace vulkite::host

using namespace vulkite;
using namespace vulkite::host;

const char* vulkite_library_path() try {
  static const std::string& path = *new std::string(to_text(provider_library_path()));
  return path.c_str();
} catch (const std::exception&) {
  return nullptr;
}

vulkite_error* vulkite_load_onnxruntime(const char* path) {
  return guarded([&] { load_onnxruntime(path_argument(path)); });
}

vulkite_error* vulkite_session_options_create(vulkite_session_options** out_options) {
  return create(out_options, "out_options", [] { return std::make_shared<SessionOptions>(); });
}

void vulkite_session_options_release(vulkite_session_options* options) { release(options); }

vulkite_error* vulkite_session_options_set_device(vulkite_session_options* options,
                                                  const char* device) {
  return guarded([&] { argument(options, "options")->device = not_null(device, "device"); });
}

vulkite_error* vulkite_session_options_set_power_preference(vulkite_session_options* options,
                                                            vulkite_power_preference power) {
  return guarded([&] { argument(options, "options")->power = power_argument(power); });
}

vulkite_error* vulkite_session_options_set_strict(vulkite_session_options* options,
                                                  int32_t strict) {
  return guarded([&] { argument(options, "options")->strict = strict != 0; });
}

vulkite_error* vulkite_session_options_set_tracing(vulkite_session_options* options,
                                                   int32_t tracing) {
  return guarded([&] { argument(options, "options")->tracing = tracing != 0; });
}

vulkite_error* vulkite_session_options_set_provider_option(vulkite_session_options* options,
                                                           const char* key, const char* value) {
  return guarded([&] {
    argument(options, "options")
        ->provider_options.insert_or_assign(not_null(key, "key"), not_null(value, "value"));
  });
}

vulkite_error* vulkite_session_open(const char* path, const vulkite_session_options* options,
                                    vulkite_session** out_session) {
  return create(out_session, "out_session",
                [&] { return open_session({.file = path_argument(path)}, options); });
}

vulkite_error* vulkite_session_open_memory(const void* model, size_t size_bytes,
                                           const char* data_folder,
                                           const vulkite_session_options* options,
                                           vulkite_session** out_session) {
  return create(out_session, "out_session", [&] {
    const std::span bytes(static_cast<const std::byte*>(not_null(model, "model")), size_bytes);
    if (bytes.empty()) fail(ErrorCode::kInvalidArgument, "size_bytes is 0");
    return open_session({.bytes = bytes, .data_folder = data_folder != nullptr ? data_folder : ""},
                        options);
  });
}

void vulkite_session_release(vulkite_session* session) { release(session); }

vulkite_error* vulkite_session_save_trace(vulkite_session* session, const char* path) {
  return guarded([&] { argument(session, "session")->save_trace(path_argument(path)); });
}
