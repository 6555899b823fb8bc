#include "vulkite/vulkite.h"

const char* vulkite_version() { return VULKITE_VERSION; }
