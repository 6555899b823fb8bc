#pragma once

#include "cli/report.h"

namespace vulkite::cli {

// Prints the measurements in `bench`'s JSON as tables.
void print_bench_report(const Json& report);

}  // namespace vulkite::cli
