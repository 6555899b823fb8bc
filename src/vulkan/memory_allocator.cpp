// Vulkan Memory Allocator is a single header; its code is compiled here.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
