#include "provider/copy_kernels.h"

#include "provider/data_transfer.h"
#include "provider/placement.h"

namespace vulkite::provider {
namespace {

class CopyKernel : public OrtKernelImpl {
 public:
  explicit CopyKernel(const Runtime& ort) : OrtKernelImpl{}, ort_(ort) {
    ort_version_supported = ORT_API_VERSION;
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

OrtStatus* ORT_API_CALL create_kernel(void* runtime, const OrtKernelInfo*, OrtKernelImpl** kernel) {
  const auto& ort = *static_cast<Runtime*>(runtime);
  return ort.guard([&] { *kernel = new CopyKernel(ort); });
}

void add_kernel(Runtime& ort, OrtKernelRegistry* registry, const char* op_type,
                OrtMemType input_memory, OrtMemType output_memory) {
  const OrtEpApi& api = ort.ep();
  const OrtOwned<OrtKernelDefBuilder> builder(
      ort.get<OrtKernelDefBuilder*>(api.CreateKernelDefBuilder), api.ReleaseKernelDefBuilder);
  ort.check(api.KernelDefBuilder_SetOperatorType(builder.get(), op_type));
  ort.check(api.KernelDefBuilder_SetDomain(builder.get(), ""));
  ort.check(api.KernelDefBuilder_SetSinceVersion(builder.get(), 1, 1));
  ort.check(api.KernelDefBuilder_SetExecutionProvider(builder.get(), kProviderName));
  ort.check(api.KernelDefBuilder_SetInputMemType(builder.get(), 0, input_memory));
  ort.check(api.KernelDefBuilder_SetOutputMemType(builder.get(), 0, output_memory));
  const OrtOwned<OrtKernelDef> definition(
      ort.get<OrtKernelDef*>(api.KernelDefBuilder_Build, builder.get()), api.ReleaseKernelDef);
  ort.check(api.KernelRegistry_AddKernel(registry, definition.get(), create_kernel, &ort));
}

}  // namespace

OrtOwned<OrtKernelRegistry> make_copy_kernels(Runtime& ort) {
  OrtOwned<OrtKernelRegistry> registry(ort.get<OrtKernelRegistry*>(ort.ep().CreateKernelRegistry),
                                       ort.ep().ReleaseKernelRegistry);
  add_kernel(ort, registry.get(), "MemcpyFromHost", OrtMemTypeCPUInput, OrtMemTypeDefault);
  add_kernel(ort, registry.get(), "MemcpyToHost", OrtMemTypeDefault, OrtMemTypeCPUOutput);
  return registry;
}

}  // namespace vulkite::provider
