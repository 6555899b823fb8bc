#include "plan/profile.h"

#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>

namespace vulkite {

// NOLINTNEXTLINE(misc-use-internal-linkage): the library finds it beside the type
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(Workload, flops, bytes, threads, shared_bytes,
                                                  registers, instructions, code, matrix_products,
                                                  near_bytes, far_bytes, barriers, memory_waits)

namespace {

constexpr size_t kRunsKept = 101;

double median_of(const std::vector<std::vector<double>>& runs, size_t dispatch) {
  if (runs.empty()) return 0;
  std::vector<double> times(runs.size());
  std::ranges::transform(runs, times.begin(), [&](const auto& run) { return run[dispatch]; });
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

void Profile::add_run(const std::vector<double>& microseconds) {
  recent_runs.resize(std::min(runs + 1, kRunsKept));
  recent_runs[runs++ % kRunsKept] = microseconds;
}

void Profile::append_to(const std::filesystem::path& path) const {
  auto rows = nlohmann::json::array();
  for (const Dispatch& dispatch : dispatches) {
    const double microseconds = median_of(recent_runs, rows.size());
    rows.push_back({{"kernel", dispatch.pipeline.shader->name},
                    {"nodes", dispatch.nodes},
                    {"variant", dispatch.variant},
                    {"matrix_units", dispatch.pipeline.shader->uses_matrix_units},
                    {"workgroups", static_cast<uint64_t>(dispatch.workload.workgroups)},
                    {"workload", dispatch.workload},
                    {"microseconds", microseconds}});
  }
  const nlohmann::json line{{"input_shapes", input_shapes},
                            {"runs", runs},
                            {"weights_bytes", weights_bytes},
                            {"arena_bytes", arena_bytes},
                            {"peak_live_bytes", peak_live_bytes},
                            {"device_bytes", device_bytes},
                            {"pipelines_compiled", pipelines_compiled},
                            {"barriers", barriers},
                            {"dispatches", rows}};
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::ofstream(path, std::ios::app)
      << line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace vulkite
