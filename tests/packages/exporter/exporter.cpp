// SharingApp for callers in C#.

#include <algorithm>

#include "base/platform.h"
#include "sharing_app.h"

extern "C" {

VULKITE_EXPORT SharingApp* exporter_create() { return new SharingApp; }
VULKITE_EXPORT void exporter_destroy(SharingApp* app) { delete app; }
VULKITE_EXPORT int exporter_memory(SharingApp* app) { return app->memory_descriptor(); }
VULKITE_EXPORT int exporter_semaphore(SharingApp* app) { return app->semaphore_descriptor(); }
VULKITE_EXPORT void exporter_write(SharingApp* app, const float* all) {
  app->write({all, SharingApp::kFloats});
}
VULKITE_EXPORT void exporter_read(SharingApp* app, float* all) {
  std::ranges::copy(app->read(), all);
}
VULKITE_EXPORT void exporter_signal(SharingApp* app, uint64_t value) { app->signal(value); }
VULKITE_EXPORT int exporter_wait(SharingApp* app, uint64_t value, int milliseconds) {
  return app->wait(value, milliseconds) ? 1 : 0;
}
}
