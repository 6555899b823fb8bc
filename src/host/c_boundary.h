#pragma once
// What every function of the C API shares: handles, null checks, and exceptions turned to errors.

#include <bit>
#include <memory>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "base/paths.h"
#include "host/chat.h"
#include "host/diagnosis.h"
#include "host/handle_table.h"
#include "host/session.h"
#include "vulkite/vulkite.h"

namespace vulkite::host {

// A handle's struct is never defined: the handle is the number of the object named here.
Error* object_of(const vulkite_error*);
ListedDevice* object_of(const vulkite_device*);
DeviceList* object_of(const vulkite_device_list*);
Tensor* object_of(const vulkite_tensor*);
Semaphore* object_of(const vulkite_semaphore*);
SessionOptions* object_of(const vulkite_session_options*);
Session* object_of(const vulkite_session*);
Chat* object_of(const vulkite_chat*);
Fence* object_of(const vulkite_fence*);
ValueInfo* object_of(const vulkite_value_info*);
DeclinedNode* object_of(const vulkite_node_info*);
Diagnosis* object_of(const vulkite_diagnosis*);

template <class Handle>
using Plain = std::remove_pointer_t<decltype(object_of(std::declval<Handle*>()))>;

template <class Handle>
using Object = std::conditional_t<std::is_const_v<Handle>, const Plain<Handle>, Plain<Handle>>;

// Null for a handle that is null or stale.
template <class Handle>
std::shared_ptr<Object<Handle>> find_object(Handle* handle) {
  return std::static_pointer_cast<Object<Handle>>(
      HandleTable::shared().find(std::bit_cast<HandleTable::Id>(handle), typeid(Plain<Handle>)));
}

// Null only for a null handle.
template <class Handle>
std::shared_ptr<Object<Handle>> optional_argument(Handle* handle, std::string_view argument) {
  auto object = find_object(handle);
  if (handle != nullptr && !object) {
    fail(ErrorCode::kInvalidArgument, "{} has been released, or is no handle of its type",
         argument);
  }
  return object;
}

template <class T>
T* not_null(T* pointer, std::string_view argument) {
  if (pointer == nullptr) fail(ErrorCode::kInvalidArgument, "{} is NULL", argument);
  return pointer;
}

inline std::filesystem::path path_argument(const char* path) {
  return to_path(not_null(path, "path"));
}

template <class Handle>
std::shared_ptr<Object<Handle>> argument(Handle* handle, std::string_view name) {
  return optional_argument(not_null(handle, name), name);
}

// The pointer may be null only if there are no elements.
template <class T>
std::span<T> array_argument(T* pointer, size_t count, std::string_view argument) {
  return {count > 0 ? not_null(pointer, argument) : pointer, count};
}

template <class Handle>
Handle* make_handle(std::shared_ptr<Plain<Handle>> object) {
  return std::bit_cast<Handle*>(
      HandleTable::shared().insert(typeid(Plain<Handle>), std::move(object)));
}

template <class Handle>
void release(Handle* handle) noexcept {
  HandleTable::shared().remove(std::bit_cast<HandleTable::Id>(handle), typeid(Plain<Handle>));
}

// Returns what `read` makes of the handle's object, or null or 0 if there is none.
template <class Handle, class Read>
auto ask(Handle* handle, Read read) noexcept -> std::invoke_result_t<Read, Object<Handle>&> {
  try {
    if (const auto object = find_object(handle)) return read(*object);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the caller takes no error
  }
  return {};
}

// A borrowed handle to the part of the owner's object that `find_part` points to, if any.
template <class Handle, class Owner, class FindPart>
const Handle* lend(const Owner* owner, FindPart find_part) noexcept {
  return ask(owner, [&](const auto& object) -> const Handle* {
    const Plain<Handle>* part = find_part(object);
    if (part == nullptr) return nullptr;
    return std::bit_cast<const Handle*>(HandleTable::shared().lend(
        std::bit_cast<HandleTable::Id>(owner), typeid(Plain<Handle>), part));
  });
}

template <class T>
const T* item_at(const std::vector<T>& items, size_t index) {
  return index < items.size() ? &items[index] : nullptr;
}

inline const char* text_at(const std::vector<std::string>& texts, size_t index) {
  return index < texts.size() ? texts[index].c_str() : nullptr;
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

// Stores a handle to the object that `make` returns in a shared_ptr.
template <class Handle, class Make>
vulkite_error* create(Handle** out_handle, std::string_view argument, Make make) noexcept {
  return guarded([&] {
    *not_null(out_handle, argument) = nullptr;
    *out_handle = make_handle<Handle>(make());
  });
}

PowerPreference power_argument(vulkite_power_preference power);

}  // namespace vulkite::host
