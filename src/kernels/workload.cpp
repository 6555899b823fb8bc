#include "kernels/workload.h"

#include <cmath>

namespace vulkite {

double estimate_microseconds(const Workload& w, const Abilities& abilities) {
  const double units = abilities.compute_units;
  const double resident = std::max(
      1.0, std::floor(std::min({32.0, 2048 / w.threads, 65536 / (w.registers * w.threads),
                                4.5 * abilities.max_shared_bytes / (w.shared_bytes + 1024)})));
  const double per_unit = std::ceil(w.workgroups / units);
  const double busy = std::hypot(w.instructions * w.threads / 100, w.matrix_products * 2,
                                 std::hypot(w.near_bytes / 110, w.far_bytes / 40));
  const double latency = w.memory_waits * 500 + w.barriers * 80 + w.instructions * 3;
  const double cycles =
      std::hypot(per_unit * busy, std::ceil(per_unit / resident) * latency, w.bytes / (units * 15));
  const double spill = std::max(1.0, w.registers / std::min(255.0, 65536 / w.threads));
  // On lavapipe 26.2 the shortest code takes MobileNetV2's first run from 25 s to 10 s, and later
  // runs from 0.16 s to 0.32 s.
  const double code_cycles = w.code * (abilities.compiles_slowly ? 1e4 : 1);
  return 2.3 + (cycles * spill * spill + code_cycles) / 1750;
}

}  // namespace vulkite
