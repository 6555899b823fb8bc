#pragma once

#include "base/thread_scope.h"
#include "plan/pending_run.h"

namespace vulkite::provider {

// ONNX Runtime's Run() returns complete outputs. Inside this scope, the last partition of a run is
// left to the device instead, and the scope's owner finishes it.
using QueuedRun = ThreadScope<PendingRun>;

// Comes before any further step of the run, so that none goes on from a partition that failed.
inline void finish_queued_partition() {
  if (PendingRun* pending = QueuedRun::current()) pending->finish();
}

}  // namespace vulkite::provider
