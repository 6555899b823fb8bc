#include "host/c_boundary.h"
#include "host/image_input.h"

namespace vulkite::host {
namespace {

std::shared_ptr<Tensor> image_for_input(const Session& session, size_t index, const Image& image,
                                        const vulkite_image_options* options) {
  const ValueInfo* input = item_at(session.inputs(), index);
  if (input == nullptr) {
    fail(ErrorCode::kInvalidArgument, "index is {}; the model has {} inputs", index,
         session.inputs().size());
  }
  const vulkite_image_options given = options != nullptr ? *options : vulkite_image_options{};
  const auto shape = array_argument(given.shape, given.rank, "shape");
  if (shape.empty() && !input->has_rank) {
    fail(ErrorCode::kInvalidArgument, "input '{}' has no declared shape; give one in options",
         input->name);
  }
  auto tensor = image_to_tensor(
      image, input->type, shape.empty() ? input->shape : std::vector(std::from_range, shape),
      {.mean = array_argument(given.mean, given.mean_count, "mean"),
       .deviation = array_argument(given.deviation, given.deviation_count, "deviation"),
       .crop = given.crop == 0 ? 1 : given.crop});
  require_match("input", *input, tensor->type(), tensor->shape());
  return tensor;
}

}  // namespace
}  // namespace vulkite::host

using namespace vulkite::host;

vulkite_error* vulkite_session_read_image(const vulkite_session* session, size_t index,
                                          const char* path, const vulkite_image_options* options,
                                          vulkite_tensor** out_tensor) {
  return create(out_tensor, "out_tensor", [&] {
    const auto model = argument(session, "session");
    return image_for_input(*model, index, read_image(path_argument(path)), options);
  });
}

vulkite_error* vulkite_session_read_image_memory(const vulkite_session* session, size_t index,
                                                 const void* image, size_t size_bytes,
                                                 const vulkite_image_options* options,
                                                 vulkite_tensor** out_tensor) {
  return create(out_tensor, "out_tensor", [&] {
    const auto model = argument(session, "session");
    const std::string_view file(static_cast<const char*>(not_null(image, "image")), size_bytes);
    return image_for_input(*model, index, decode_image(file), options);
  });
}
