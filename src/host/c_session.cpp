#include "host/c_boundary.h"

namespace vulkite::host {
namespace {

template <class Handle>
std::vector<Object<Handle>*> unwrap_all(Handle* const* handles, size_t count,
                                        const char* argument) {
  std::vector<Object<Handle>*> objects;
  objects.reserve(count);
  for (Handle* handle : array_argument(handles, count, argument)) objects.push_back(unwrap(handle));
  return objects;
}

}  // namespace
}  // namespace vulkite::host

using namespace vulkite::host;

vulkite_error* vulkite_session_options_create(vulkite_session_options** out_options) {
  return create(out_options, "out_options", [] { return std::make_unique<SessionOptions>(); });
}

void vulkite_session_options_release(vulkite_session_options* options) { delete unwrap(options); }

vulkite_error* vulkite_session_options_set_device(vulkite_session_options* options,
                                                  const char* device) {
  return guarded(
      [&] { not_null(unwrap(options), "options")->device = not_null(device, "device"); });
}

vulkite_error* vulkite_session_options_set_provider_option(vulkite_session_options* options,
                                                           const char* key, const char* value) {
  return guarded([&] {
    not_null(unwrap(options), "options")
        ->provider_options.insert_or_assign(not_null(key, "key"), not_null(value, "value"));
  });
}

vulkite_error* vulkite_session_open(const char* path, const vulkite_session_options* options,
                                    vulkite_session** out_session) {
  return create(out_session, "out_session", [&] {
    return std::make_unique<Session>(not_null(path, "path"),
                                     options != nullptr ? *unwrap(options) : SessionOptions{});
  });
}

void vulkite_session_release(vulkite_session* session) { delete unwrap(session); }

vulkite_error* vulkite_session_run(const vulkite_session* session,
                                   const vulkite_tensor* const* inputs, size_t input_count,
                                   vulkite_tensor** outputs, size_t output_count) {
  return guarded([&] {
    const Session& self = *not_null(unwrap(session), "session");
    auto results = self.run(unwrap_all(inputs, input_count, "inputs"),
                            unwrap_all(outputs, output_count, "outputs"));
    for (size_t index = 0; index < output_count; ++index) {
      if (results[index]) outputs[index] = wrap<vulkite_tensor>(results[index].release());
    }
  });
}
