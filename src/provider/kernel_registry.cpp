#include "provider/kernel_registry.h"

#include "ops/registry.h"
#include "provider/control_flow.h"
#include "provider/data_transfer.h"
#include "provider/placement.h"

namespace vulkite::provider {
namespace {

class CopyKernel : public OrtKernelImpl {
 public:
  explicit CopyKernel(const Runtime& ort) : OrtKernelImpl{}, ort_(ort) {
    ort_version_supported = kApiVersion;
    Release = [](OrtKernelImpl* self) noexcept { delete static_cast<CopyKernel*>(self); };
    Compute = [](OrtKernelImpl* self, OrtKernelContext* context) noexcept {
      const auto& kernel = *static_cast<CopyKernel*>(self);
      return kernel.ort_.guard([&] { kernel.compute(context); });
    };
  }

 private:
  void compute(OrtKernelContext* context) const {
    const auto* source = ort_.get<const OrtValue*>(ort_->KernelContext_GetInput, context, 0);
    const std::span<const int64_t> shape = ort_.shape(source);
    copy_tensor(
        ort_, source,
        ort_.get<OrtValue*>(ort_->KernelContext_GetOutput, context, 0, shape.data(), shape.size()));
  }

  Runtime ort_;
};

OrtKernelImpl* make_copy_kernel(const Runtime& ort, const OrtKernelInfo* /*info*/) {
  return new CopyKernel(ort);
}

template <auto kMake>
OrtStatus* ORT_API_CALL create(void* runtime, const OrtKernelInfo* info, OrtKernelImpl** kernel) {
  const auto& ort = *static_cast<Runtime*>(runtime);
  return ort.guard([&] { *kernel = kMake(ort, info); });
}

struct KernelEntry {
  const char* op_type;
  OrtKernelCreateFunc create;
  size_t inputs_on_host = 0;  // the first ones
  bool output_on_host = false;
};

void add_kernel(Runtime& ort, OrtKernelRegistry* registry, const KernelEntry& entry) {
  const OrtEpApi& api = ort.ep();
  const OrtOwned<OrtKernelDefBuilder> builder(
      ort.get<OrtKernelDefBuilder*>(api.CreateKernelDefBuilder), api.ReleaseKernelDefBuilder);
  ort.check(api.KernelDefBuilder_SetOperatorType(builder.get(), entry.op_type));
  ort.check(api.KernelDefBuilder_SetDomain(builder.get(), ""));
  ort.check(api.KernelDefBuilder_SetSinceVersion(builder.get(), 1, kLastOpset));
  ort.check(api.KernelDefBuilder_SetExecutionProvider(builder.get(), kProviderName));
  for (size_t input = 0; input < entry.inputs_on_host; ++input) {
    ort.check(api.KernelDefBuilder_SetInputMemType(builder.get(), input, OrtMemTypeCPUInput));
  }
  if (entry.output_on_host) {
    ort.check(api.KernelDefBuilder_SetOutputMemType(builder.get(), 0, OrtMemTypeCPUOutput));
  }
  const OrtOwned<OrtKernelDef> definition(
      ort.get<OrtKernelDef*>(api.KernelDefBuilder_Build, builder.get()), api.ReleaseKernelDef);
  ort.check(api.KernelRegistry_AddKernel(registry, definition.get(), entry.create, &ort));
}

}  // namespace

OrtOwned<OrtKernelRegistry> make_kernel_registry(Runtime& ort) {
  OrtOwned<OrtKernelRegistry> registry(ort.get<OrtKernelRegistry*>(ort.ep().CreateKernelRegistry),
                                       ort.ep().ReleaseKernelRegistry);
  for (const KernelEntry& entry : {KernelEntry{"MemcpyFromHost", create<make_copy_kernel>, 1},
                                   KernelEntry{"MemcpyToHost", create<make_copy_kernel>, 0, true},
                                   KernelEntry{"If", create<make_if_kernel>, 1},
                                   KernelEntry{"Loop", create<make_loop_kernel>, 2},
                                   KernelEntry{"Scan", create<make_scan_kernel>}}) {
    add_kernel(ort, registry.get(), entry);
  }
  return registry;
}

}  // namespace vulkite::provider
