#include "provider/control_flow.h"

#include <algorithm>

#include "base/error.h"
#include "ops/registry.h"
#include "provider/address_space.h"
#include "provider/data_transfer.h"
#include "provider/placement_log.h"

namespace vulkite::provider {
namespace {

class LoopHelper : public OrtLoopKernelHelper {
 public:
  explicit LoopHelper(const Runtime& ort) : OrtLoopKernelHelper{}, ort_(ort) {
    ort_version_supported = kApiVersion;
    Release = [](OrtLoopKernelHelper* self) noexcept { delete static_cast<LoopHelper*>(self); };
    ConcatOutput = [](OrtLoopKernelHelper* self, void* /*stream*/, const OrtValue* const* parts,
                      size_t count, void* output, size_t size_bytes) noexcept {
      const auto& helper = *static_cast<LoopHelper*>(self);
      return helper.ort_.guard([&] { helper.join({parts, count}, output, size_bytes); });
    };
  }

 private:
  void join(std::span<const OrtValue* const> parts, const void* output, size_t size_bytes) const {
    if (size_bytes == 0) return;
    BufferPlace place = AddressSpace::shared().find(output, size_bytes);
    for (const OrtValue* part : parts) {
      const auto part_bytes = ort_.get<size_t>(ort_->GetTensorSizeInBytes, part);
      if (part_bytes * parts.size() != size_bytes) {
        fail(ErrorCode::kInvalidArgument, "an output of the loop changes its size between turns");
      }
      copy_to_buffer(ort_, part, place);
      place.offset_bytes += part_bytes;
    }
  }

  Runtime ort_;
};

class ScanHelper : public OrtScanKernelHelper {
 public:
  explicit ScanHelper(const Runtime& ort) : OrtScanKernelHelper{}, ort_(ort) {
    ort_version_supported = kApiVersion;
    Release = [](OrtScanKernelHelper* self) noexcept { delete static_cast<ScanHelper*>(self); };
    Transpose = [](OrtScanKernelHelper* self, const size_t*, size_t, const OrtValue*,
                   OrtSyncStream*, OrtValue*) noexcept {
      return static_cast<ScanHelper*>(self)->ort_.guard(
          [] { fail(ErrorCode::kInternal, "a Scan along another axis was not declined"); });
    };
  }

 private:
  Runtime ort_;
};

// The kernel owns its helper once it is made.
template <class Helper, class Create>
OrtKernelImpl* make_with_helper(const Runtime& ort, Create create, const OrtKernelInfo* info) {
  auto helper = std::make_unique<Helper>(ort);
  auto* kernel = ort.get<OrtKernelImpl*>(create, info, helper.get());
  std::ignore = helper.release();
  PlacementLog::claim(1);
  return kernel;
}

}  // namespace

bool is_control_flow(const OnnxNode& node) {
  return node.domain.empty() &&
         (node.op_type == "If" || node.op_type == "Loop" || node.op_type == "Scan");
}

std::optional<std::string> find_control_flow_refusal(const OnnxNode& node) {
  if (node.since_version > kLastOpset || (node.op_type == "Scan" && node.since_version < 9)) {
    return fmt::format("version {} of {} is not supported", node.since_version, node.op_type);
  }
  // Kernels write whole words, which would spoil the slice that a backward scan wrote before.
  for (const char* name : {"scan_input_axes", "scan_output_axes", "scan_output_directions"}) {
    const auto entries = node.attribute(name, std::vector<int64_t>{});
    if (std::ranges::any_of(entries, [](int64_t entry) { return entry != 0; })) {
      return fmt::format("its {} are not all 0", name);
    }
  }
  return find_refusal_of_values(node);
}

OrtKernelImpl* make_if_kernel(const Runtime& ort, const OrtKernelInfo* info) {
  PlacementLog::claim(1);
  return ort.get<OrtKernelImpl*>(ort.ep().CreateIfKernel, info);
}

OrtKernelImpl* make_loop_kernel(const Runtime& ort, const OrtKernelInfo* info) {
  return make_with_helper<LoopHelper>(ort, ort.ep().CreateLoopKernel, info);
}

OrtKernelImpl* make_scan_kernel(const Runtime& ort, const OrtKernelInfo* info) {
  return make_with_helper<ScanHelper>(ort, ort.ep().CreateScanKernel, info);
}

}  // namespace vulkite::provider
