// SharingApp for callers in C#.

#include <algorithm>

#include "sharing_app.h"

#pragma GCC visibility push(default)
extern "C" {

SharingApp* exporter_create() { return new SharingApp; }
void exporter_destroy(SharingApp* app) { delete app; }
int exporter_memory(SharingApp* app) { return app->memory_descriptor(); }
int exporter_semaphore(SharingApp* app) { return app->semaphore_descriptor(); }
void exporter_write(SharingApp* app, const float* all) { app->write({all, SharingApp::kFloats}); }
void exporter_read(SharingApp* app, float* all) { std::ranges::copy(app->read(), all); }
void exporter_signal(SharingApp* app, uint64_t value) { app->signal(value); }
int exporter_wait(SharingApp* app, uint64_t value, int milliseconds) {
  return app->wait(value, milliseconds) ? 1 : 0;
}
}
#pragma GCC visibility pop
