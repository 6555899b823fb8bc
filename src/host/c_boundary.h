#pragma once
// What every function of the C API shares: handles, null checks, and exceptions turned to errors.

#include <memory>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "host/session.h"
#include "vulkite/vulkite.h"

namespace vulkite::host {

// A handle's struct is never defined: the handle is the address of the object named here.
Error* object_of(const vulkite_error*);
ListedDevice* object_of(const vulkite_device*);
DeviceList* object_of(const vulkite_device_list*);
Tensor* object_of(const vulkite_tensor*);
SessionOptions* object_of(const vulkite_session_options*);
Session* object_of(const vulkite_session*);
ValueInfo* object_of(const vulkite_value_info*);
DeclinedNode* object_of(const vulkite_node_info*);

template <class Handle>
using Plain = std::remove_pointer_t<decltype(object_of(std::declval<Handle*>()))>;

template <class Handle>
using Object = std::conditional_t<std::is_const_v<Handle>, const Plain<Handle>, Plain<Handle>>;

template <class Handle>
Object<Handle>* unwrap(Handle* handle) {
  return reinterpret_cast<Object<Handle>*>(handle);
}

template <class Handle>
Handle* wrap(Object<Handle>* object) {
  return reinterpret_cast<Handle*>(object);
}

// Returns what `read` makes of the handle's object, or null or 0 for a null handle.
template <class Handle, class Read>
auto ask(const Handle* handle, Read read) noexcept {
  using Result = std::invoke_result_t<Read, Object<const Handle>&>;
  return handle != nullptr ? read(*unwrap(handle)) : Result{};
}

template <class Handle>
const Handle* handle_at(const std::vector<Plain<Handle>>& objects, size_t index) {
  return index < objects.size() ? wrap<const Handle>(&objects[index]) : nullptr;
}

inline const char* text_at(const std::vector<std::string>& texts, size_t index) {
  return index < texts.size() ? texts[index].c_str() : nullptr;
}

template <class T>
T* not_null(T* pointer, const char* argument) {
  if (pointer == nullptr) fail(ErrorCode::kInvalidArgument, "{} is NULL", argument);
  return pointer;
}

// The pointer may be null only if there are no elements.
template <class T>
std::span<T> array_argument(T* pointer, size_t count, const char* argument) {
  return {count > 0 ? not_null(pointer, argument) : pointer, count};
}

// Call it while handling an exception.
vulkite_error* current_error() noexcept;

template <class Body>
vulkite_error* guarded(Body body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

// Stores a handle to the object that `make` returns in a unique_ptr.
template <class Handle, class Make>
vulkite_error* create(Handle** out_handle, const char* argument, Make make) noexcept {
  return guarded([&] {
    *not_null(out_handle, argument) = nullptr;
    *out_handle = wrap<Handle>(make().release());
  });
}

}  // namespace vulkite::host
