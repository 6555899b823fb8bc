// vulkite's C API with ownership and exceptions, for C++23. vulkite.h has the contracts.
//
// Every class is a shared handle: copies refer to one object, which the last of them releases.
#ifndef VULKITE_VULKITE_HPP
#define VULKITE_VULKITE_HPP

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "vulkite/vulkite.h"

namespace vulkite {

class Exception : public std::runtime_error {
 public:
  Exception(vulkite_error_code code, const char* message)
      : std::runtime_error(message), code_(code) {}
  vulkite_error_code code() const { return code_; }

 private:
  vulkite_error_code code_;
};

// Frees an error of the C API, and throws it.
inline void check(vulkite_error* error) {
  if (error == nullptr) return;
  const std::unique_ptr<vulkite_error, void (*)(vulkite_error*)> owned(error,
                                                                       vulkite_error_release);
  throw Exception(vulkite_error_get_code(error), vulkite_error_message(error));
}

namespace detail {

template <class Handle>
class Shared {
 public:
  Shared() = default;
  explicit Shared(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  // For the C API.
  Handle* get() const { return handle_.get(); }

 protected:
  // A borrowed handle that keeps this one alive.
  template <class Part>
  std::shared_ptr<const Part> part(const Part* borrowed) const {
    return {handle_, borrowed};
  }

 private:
  std::shared_ptr<Handle> handle_;
};

// Calls a function whose last parameter receives a handle.
template <class Handle, class Function, class... Args>
std::shared_ptr<Handle> make(void (*release)(Handle*), Function function, Args... args) {
  Handle* handle = nullptr;
  check(function(args..., &handle));
  return {handle, release};
}

// Reads a list that the C API offers as a count and an index.
template <class Item, class Read>
std::vector<Item> collect(size_t count, Read read) {
  std::vector<Item> items;
  items.reserve(count);
  for (size_t index = 0; index < count; ++index) items.emplace_back(read(index));
  return items;
}

}  // namespace detail

inline void load_onnxruntime(const std::string& path) {
  check(vulkite_load_onnxruntime(path.c_str()));
}

inline std::string library_path() { return vulkite_library_path(); }

inline void set_d3d12_folder(const std::string& path) {
  check(vulkite_set_d3d12_folder(path.c_str()));
}

// JSON.
inline std::string diagnose() {
  return vulkite_diagnosis_json(detail::make(vulkite_diagnosis_release, vulkite_diagnose).get());
}

// The default one stands for the host where a tensor is made, and cannot be asked anything.
class Device : public detail::Shared<const vulkite_device> {
 public:
  using Shared::Shared;

  std::string id() const { return vulkite_device_id(get()); }
  std::string name() const { return vulkite_device_name(get()); }
  std::string driver() const { return vulkite_device_driver(get()); }
  vulkite_device_kind kind() const { return vulkite_device_get_kind(get()); }
  vulkite_device_api api() const { return vulkite_device_get_api(get()); }
  std::optional<Device> through_directml() const {
    const vulkite_device* other = vulkite_device_through_directml(get());
    return other != nullptr ? std::optional(Device(part(other))) : std::nullopt;
  }
  uint64_t memory_bytes() const { return vulkite_device_memory_bytes(get()); }
  uint64_t luid() const { return vulkite_device_luid(get()); }
  void open() const { check(vulkite_device_open(get())); }
  uint64_t held_bytes() const { return vulkite_device_held_bytes(get()); }

  // For an ID3D12Device and an ID3D12CommandQueue, which the caller releases.
  template <class D3d12Device, class D3d12Queue>
  void get_d3d12(D3d12Device** out_device, D3d12Queue** out_queue) const {
    void* device = nullptr;
    void* queue = nullptr;
    check(vulkite_device_get_d3d12(get(), &device, &queue));
    *out_device = static_cast<D3d12Device*>(device);
    *out_queue = static_cast<D3d12Queue*>(queue);
  }
};

class DeviceList : public detail::Shared<vulkite_device_list> {
 public:
  explicit DeviceList(const std::string& request = "auto",
                      vulkite_power_preference power = VULKITE_POWER_HIGH_PERFORMANCE)
      : Shared(detail::make(vulkite_device_list_release, vulkite_device_list_select,
                            request.c_str(), power)) {}

  // With every cause, also those that do not bear on the choice of "auto".
  static DeviceList all() {
    return DeviceList(detail::make(vulkite_device_list_release, vulkite_device_list_create));
  }

  static DeviceList adopt_d3d12(void* d3d12_device, void* d3d12_queue = nullptr) {
    return DeviceList(detail::make(vulkite_device_list_release, vulkite_device_list_adopt_d3d12,
                                   d3d12_device, d3d12_queue));
  }

  std::vector<Device> devices() const {
    return detail::collect<Device>(vulkite_device_list_count(get()), [&](size_t index) {
      return part(vulkite_device_list_get(get(), index));
    });
  }

  std::vector<std::string> skipped() const {
    return detail::collect<std::string>(
        vulkite_device_list_skipped_count(get()),
        [&](size_t index) { return vulkite_device_list_skipped(get(), index); });
  }

 private:
  explicit DeviceList(std::shared_ptr<vulkite_device_list> handle) : Shared(std::move(handle)) {}
};

using Shape = std::vector<int64_t>;

// The element type of a C++ number. fp16 has none: use the functions that take bytes.
template <class T>
constexpr vulkite_element_type element_type_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  if (std::is_same_v<T, bool>) return VULKITE_ELEMENT_BOOL;
  if (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? VULKITE_ELEMENT_FLOAT32 : VULKITE_ELEMENT_FLOAT64;
  }
  constexpr bool kSigned = std::is_signed_v<T>;
  if (sizeof(T) == 1) return kSigned ? VULKITE_ELEMENT_INT8 : VULKITE_ELEMENT_UINT8;
  if (sizeof(T) == 2) return kSigned ? VULKITE_ELEMENT_INT16 : VULKITE_ELEMENT_UINT16;
  if (sizeof(T) == 4) return kSigned ? VULKITE_ELEMENT_INT32 : VULKITE_ELEMENT_UINT32;
  return kSigned ? VULKITE_ELEMENT_INT64 : VULKITE_ELEMENT_UINT64;
}

// The default one is null: among a run's outputs, it asks for a new tensor.
class Tensor : public detail::Shared<vulkite_tensor> {
 public:
  using Shared::Shared;

  Tensor(vulkite_element_type type, const Shape& shape, const Device& device = {})
      : Shared(detail::make(vulkite_tensor_release, vulkite_tensor_create, device.get(), type,
                            shape.data(), shape.size())) {}

  template <class T>
  static Tensor from(const std::vector<T>& values, const Shape& shape, const Device& device = {}) {
    Tensor tensor(element_type_of<T>(), shape, device);
    tensor.write(values);
    return tensor;
  }

  static Tensor pinned(vulkite_element_type type, const Shape& shape, const Device& device) {
    return Tensor(detail::make(vulkite_tensor_release, vulkite_tensor_create_pinned, device.get(),
                               type, shape.data(), shape.size()));
  }

  static Tensor imported(vulkite_element_type type, const Shape& shape, const Device& device,
                         const vulkite_external_memory& memory) {
    return Tensor(detail::make(vulkite_tensor_release, vulkite_tensor_import, device.get(), &memory,
                               type, shape.data(), shape.size()));
  }

  Device device() const { return Device(part(vulkite_tensor_device(get()))); }
  vulkite_element_type type() const { return vulkite_tensor_type(get()); }
  size_t size_bytes() const { return vulkite_tensor_size_bytes(get()); }
  void* data() const { return vulkite_tensor_data(get()); }
  void* d3d12_resource() const { return vulkite_tensor_d3d12_resource(get()); }

  Shape shape() const {
    return {std::from_range, std::span(vulkite_tensor_shape(get()), vulkite_tensor_rank(get()))};
  }

  void write(const void* bytes, size_t size) { check(vulkite_tensor_write(get(), bytes, size)); }
  void read(void* bytes, size_t size) const { check(vulkite_tensor_read(get(), bytes, size)); }

  template <std::ranges::contiguous_range Values>
  void write(const Values& values) {
    require_type<std::ranges::range_value_t<Values>>();
    write(std::ranges::data(values), std::span(values).size_bytes());
  }

  template <class T>
  std::vector<T> read() const {
    require_type<T>();
    std::vector<T> values(size_bytes() / sizeof(T));
    read(values.data(), size_bytes());
    return values;
  }

 private:
  template <class T>
  void require_type() const {
    if (get() == nullptr || type() == element_type_of<T>()) return;
    throw Exception(VULKITE_ERROR_INVALID_ARGUMENT, "the tensor's elements are of another type");
  }
};

class Semaphore : public detail::Shared<vulkite_semaphore> {
 public:
  Semaphore(const Device& device, vulkite_handle_type type, int64_t handle)
      : Shared(detail::make(vulkite_semaphore_release, vulkite_semaphore_import, device.get(), type,
                            handle)) {}

  vulkite_semaphore_value at(uint64_t value) const { return {get(), value}; }
};

class Fence : public detail::Shared<vulkite_fence> {
 public:
  using Shared::Shared;

  // All three throw the run's error.
  void wait() const { wait_ns(VULKITE_NO_TIMEOUT); }
  bool is_done() const { return wait_ns(0); }
  // False if the time runs out.
  bool wait_for(std::chrono::nanoseconds timeout) const {
    return wait_ns(timeout.count() > 0 ? static_cast<uint64_t>(timeout.count()) : 0);
  }

  Tensor output(size_t index) const {
    return Tensor(detail::make(vulkite_tensor_release, vulkite_fence_output, get(), index));
  }

 private:
  bool wait_ns(uint64_t timeout_ns) const {
    int32_t done = 0;
    check(vulkite_fence_wait(get(), timeout_ns, &done));
    return done != 0;
  }
};

struct ValueInfo {
  explicit ValueInfo(const vulkite_value_info* info)
      : name(vulkite_value_info_name(info)), type(vulkite_value_info_type(info)) {
    if (vulkite_value_info_rank(info) < 0) return;
    const auto rank = static_cast<size_t>(vulkite_value_info_rank(info));
    shape = detail::collect<int64_t>(
        rank, [&](size_t axis) { return vulkite_value_info_size(info, axis); });
    size_names = detail::collect<std::string>(
        rank, [&](size_t axis) { return vulkite_value_info_size_name(info, axis); });
  }

  std::string name;
  vulkite_element_type type;
  std::optional<Shape> shape;  // if the model gives the rank; -1 where each run may have its own
  std::vector<std::string> size_names;
};

struct NodeInfo {
  explicit NodeInfo(const vulkite_node_info* node)
      : name(vulkite_node_info_name(node)),
        op_type(vulkite_node_info_op_type(node)),
        reason(vulkite_node_info_reason(node)) {}

  std::string name;
  std::string op_type;
  std::string reason;
};

struct SessionOptions {
  std::string device = "auto";
  vulkite_power_preference power = VULKITE_POWER_HIGH_PERFORMANCE;
  bool strict = false;
  bool tracing = false;
  std::vector<std::pair<std::string, std::string>> provider_options{};
};

struct ImageOptions {
  size_t input = 0;            // the index of the input that the image is for
  std::vector<double> mean{};  // empty: ImageNet's
  std::vector<double> deviation{};
  double crop = 1;
  Shape shape{};  // empty: the input's
};

namespace detail {

inline std::shared_ptr<vulkite_session_options> convert(const SessionOptions& options) {
  auto made = make(vulkite_session_options_release, vulkite_session_options_create);
  check(vulkite_session_options_set_device(made.get(), options.device.c_str()));
  check(vulkite_session_options_set_power_preference(made.get(), options.power));
  check(vulkite_session_options_set_strict(made.get(), options.strict ? 1 : 0));
  check(vulkite_session_options_set_tracing(made.get(), options.tracing ? 1 : 0));
  for (const auto& [key, value] : options.provider_options) {
    check(vulkite_session_options_set_provider_option(made.get(), key.c_str(), value.c_str()));
  }
  return made;
}

}  // namespace detail

class Session : public detail::Shared<vulkite_session> {
 public:
  explicit Session(const std::string& path, const SessionOptions& options = {})
      : Shared(detail::make(vulkite_session_release, vulkite_session_open, path.c_str(),
                            detail::convert(options).get())) {}

  static Session from_memory(const void* model, size_t size_bytes,
                             const SessionOptions& options = {},
                             const std::string& data_folder = {}) {
    return Session(detail::make(vulkite_session_release, vulkite_session_open_memory, model,
                                size_bytes, data_folder.c_str(), detail::convert(options).get()));
  }

  std::vector<ValueInfo> inputs() const {
    return list<ValueInfo>(vulkite_session_input_count, vulkite_session_input);
  }
  std::vector<ValueInfo> outputs() const {
    return list<ValueInfo>(vulkite_session_output_count, vulkite_session_output);
  }

  Device device() const { return Device(part(vulkite_session_device(get()))); }
  std::vector<std::string> skipped() const {
    return list<std::string>(vulkite_session_skipped_count, vulkite_session_skipped);
  }
  size_t claimed_node_count() const { return vulkite_session_claimed_node_count(get()); }
  std::vector<NodeInfo> declined_nodes() const {
    return list<NodeInfo>(vulkite_session_declined_node_count, vulkite_session_declined_node);
  }

  // Both make a host tensor for an input from a JPEG or PNG file.
  Tensor read_image(const std::string& path, const ImageOptions& options = {}) const {
    const vulkite_image_options converted = convert(options);
    return Tensor(detail::make(vulkite_tensor_release, vulkite_session_read_image, get(),
                               options.input, path.c_str(), &converted));
  }
  Tensor read_image_memory(const void* image, size_t size_bytes,
                           const ImageOptions& options = {}) const {
    const vulkite_image_options converted = convert(options);
    return Tensor(detail::make(vulkite_tensor_release, vulkite_session_read_image_memory, get(),
                               options.input, image, size_bytes, &converted));
  }

  // Returns the outputs: those given, and a new host tensor for each that is null or left out.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs,
                          std::vector<Tensor> outputs = {}) const {
    if (outputs.empty()) outputs.resize(vulkite_session_output_count(get()));
    const auto feeds = handles(inputs);
    auto fetches = handles(outputs);
    check(vulkite_session_run(get(), feeds.data(), feeds.size(), fetches.data(), fetches.size()));
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (outputs[index].get() != nullptr) continue;
      outputs[index] =
          Tensor(std::shared_ptr<vulkite_tensor>(fetches[index], vulkite_tensor_release));
    }
    return outputs;
  }

  Fence submit(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs = {},
               std::optional<vulkite_semaphore_value> wait = {},
               std::optional<vulkite_semaphore_value> signal = {}) const {
    const auto feeds = handles(inputs);
    const auto fetches = handles(outputs);
    return Fence(detail::make(vulkite_fence_release, vulkite_session_submit, get(), feeds.data(),
                              feeds.size(), fetches.empty() ? nullptr : fetches.data(),
                              fetches.size(), wait ? &*wait : nullptr,
                              signal ? &*signal : nullptr));
  }

  void save_trace(const std::string& path) {
    check(vulkite_session_save_trace(get(), path.c_str()));
  }

 private:
  explicit Session(std::shared_ptr<vulkite_session> handle) : Shared(std::move(handle)) {}

  static vulkite_image_options convert(const ImageOptions& options) {
    return {.mean = options.mean.data(),
            .mean_count = options.mean.size(),
            .deviation = options.deviation.data(),
            .deviation_count = options.deviation.size(),
            .crop = options.crop,
            .shape = options.shape.data(),
            .rank = options.shape.size()};
  }

  static std::vector<vulkite_tensor*> handles(const std::vector<Tensor>& tensors) {
    return detail::collect<vulkite_tensor*>(tensors.size(),
                                            [&](size_t index) { return tensors[index].get(); });
  }

  template <class Item, class Count, class Read>
  std::vector<Item> list(Count count, Read read) const {
    return detail::collect<Item>(count(get()), [&](size_t index) { return read(get(), index); });
  }
};

inline void load_genai(const std::string& path) { check(vulkite_load_genai(path.c_str())); }

class Chat : public detail::Shared<vulkite_chat> {
 public:
  explicit Chat(const std::string& path, const SessionOptions& options = {},
                const vulkite_chat_options& chat_options = {})
      : Shared(detail::make(vulkite_chat_release, vulkite_chat_open, path.c_str(),
                            detail::convert(options).get(), &chat_options)) {}

  Device device() const { return Device(part(vulkite_chat_device(get()))); }
  std::vector<std::string> warnings() const {
    return detail::collect<std::string>(vulkite_chat_warning_count(get()), [&](size_t index) {
      return vulkite_chat_warning(get(), index);
    });
  }

  // `on_text` returns false to cancel. What it throws cancels too, and is thrown again.
  vulkite_reply reply(const std::string& message, std::function<bool(std::string_view)> on_text) {
    struct Listener {
      std::function<bool(std::string_view)> on_text;
      std::exception_ptr failure;
    } listener{std::move(on_text), nullptr};
    const auto hear = [](void* context, const char* text) -> int32_t {
      auto& self = *static_cast<Listener*>(context);
      try {
        return self.on_text(text) ? 0 : 1;
      } catch (...) {
        self.failure = std::current_exception();
        return 1;
      }
    };
    vulkite_reply result{};
    check(vulkite_chat_reply(get(), message.c_str(), hear, &listener, &result));
    if (listener.failure) std::rethrow_exception(listener.failure);
    return result;
  }

  void clear() { check(vulkite_chat_clear(get())); }
};

}  // namespace vulkite

#endif  // VULKITE_VULKITE_HPP
