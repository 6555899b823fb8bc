#pragma once
// Vulkan's own types. Only sources in this folder include this.

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>
#include <vulkan/vulkan.hpp>

namespace vulkite {

using VulkanFunctions = vk::detail::DispatchLoaderDynamic;

// Throws an Error that names the call and the result, unless the call succeeded.
void check(VkResult result, std::string_view call);

// Owns a handle.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// Runs one of Vulkan's calls that are made once for a count and again for the items.
template <class Item, class Call>
std::vector<Item> enumerate(std::string_view name, const Call& call, const Item& blank = {}) {
  uint32_t count = 0;
  check(call(&count, nullptr), name);
  std::vector<Item> items(count, blank);
  check(call(&count, items.data()), name);
  items.resize(count);
  return items;
}

// Puts `link` at the head of the pNext chain of `root`.
template <class Root, class Link>
void extend(Root& root, Link& link) {
  link.pNext = const_cast<void*>(root.pNext);
  root.pNext = &link;
}

}  // namespace vulkite
