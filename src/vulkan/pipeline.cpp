#include "vulkan/pipeline.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>

#include "base/parallel.h"
#include "vulkan/context.h"
#include "vulkan/disk_cache.h"
#include "vulkan/spirv.h"

namespace vulkite {
namespace {

Owned<VkPipeline> create_pipeline(const Device::Context& context, const PipelineSpec& spec,
                                  VkPipelineCache cache) {
  const VulkanFunctions& vk = context.vk;
  std::vector spirv(spec.shader->spirv.begin(), spec.shader->spirv.end());
  if (context.adapter.abilities.keeps_special_values) spirv = preserving_special_values(spirv, 32);
  if (spec.shader->uses_matrix_units) spirv = preserving_special_values(spirv, 16);
  const auto module =
      context.create("vkCreateShaderModule", vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                     VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                              .codeSize = std::span(spirv).size_bytes(),
                                              .pCode = spirv.data()});
  std::vector<VkSpecializationMapEntry> entries;
  entries.reserve(spec.constants.size());
  for (uint32_t id = 0; id < spec.constants.size(); ++id) {
    entries.push_back({.constantID = id, .offset = id * 4, .size = 4});
  }
  const VkSpecializationInfo constants{.mapEntryCount = static_cast<uint32_t>(entries.size()),
                                       .pMapEntries = entries.data(),
                                       .dataSize = spec.constants.size() * sizeof(uint32_t),
                                       .pData = spec.constants.data()};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = context.pipeline_layout.get()};
  vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
      .requiredSubgroupSize = context.adapter.abilities.subgroup_size};
  if (spec.shader->uses_matrix_units) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    extend(info.stage, subgroup);
  }
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vk.vkCreateComputePipelines(context.device.get(), cache, 1, &info, nullptr, &pipeline),
        fmt::format("vkCreateComputePipelines for {}", spec.shader->name));
  return context.own(pipeline, vk.vkDestroyPipeline);
}

// Each pipeline has a driver cache and a file of its own: a start reads only what it needs, and
// neither threads nor processes have anything to merge. Returns whether it had to be compiled.
bool load_or_compile(const Device::Context& context, const DiskCache& disk,
                     const PipelineSpec& spec, Pipeline& pipeline) {
  const VulkanFunctions& vk = context.vk;
  const std::string key = DiskCache::digest(std::as_bytes(spec.shader->spirv)) +
                          fmt::format(" {} {} {}", context.physical.compiler_identity,
                                      context.adapter.abilities.update_after_bind, spec.constants);
  const std::vector<std::byte> stored = disk.read(key);
  const auto cache = context.create(
      "vkCreatePipelineCache", vk.vkCreatePipelineCache, vk.vkDestroyPipelineCache,
      VkPipelineCacheCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                .initialDataSize = stored.size(),
                                .pInitialData = stored.data()});
  pipeline.handle = create_pipeline(context, spec, cache.get());
  if (!stored.empty()) return false;

  size_t size = 0;
  check(vk.vkGetPipelineCacheData(context.device.get(), cache.get(), &size, nullptr),
        "vkGetPipelineCacheData");
  std::vector<std::byte> data(size);
  check(vk.vkGetPipelineCacheData(context.device.get(), cache.get(), &size, data.data()),
        "vkGetPipelineCacheData");
  disk.write(key, std::span(data).first(size));
  return true;
}

// The most recently asked for stay, so that a session which is opened again finds them.
void drop_idle_pipelines(Device::Context& context) {
  constexpr ptrdiff_t kMaxIdlePipelines = 256;
  std::vector<uint64_t> requests;
  for (const auto& [spec, pipeline] : context.pipelines) {
    if (pipeline.use_count() == 1) requests.push_back(pipeline->last_request);
  }
  if (std::ssize(requests) <= kMaxIdlePipelines) return;
  const auto oldest_kept = requests.end() - kMaxIdlePipelines;
  std::ranges::nth_element(requests, oldest_kept);
  std::erase_if(context.pipelines, [&](const auto& entry) {
    return entry.second.use_count() == 1 && entry.second->last_request < *oldest_kept;
  });
}

}  // namespace

PipelineSet get_pipelines(Device& device, std::span<const PipelineSpec> specs) {
  Device::Context& context = device.context();
  PipelineSet set;
  std::map<PipelineSpec, std::shared_ptr<Pipeline>> missing;
  {
    const std::scoped_lock lock(context.pipelines_mutex);
    for (const PipelineSpec& spec : specs) {
      const auto known = context.pipelines.find(spec);
      set.pipelines.push_back(
          known != context.pipelines.end()
              ? known->second
              : missing.try_emplace(spec, std::make_shared<Pipeline>()).first->second);
      set.pipelines.back()->last_request = ++context.pipeline_requests;
    }
  }
  if (missing.empty()) return set;

  const DiskCache disk(DiskCache::default_folder());
  const std::vector<std::pair<PipelineSpec, std::shared_ptr<Pipeline>>> jobs(missing.begin(),
                                                                             missing.end());
  std::atomic<size_t> compiled = 0;
  run_in_parallel(jobs.size(), [&](size_t index) {
    if (load_or_compile(context, disk, jobs[index].first, *jobs[index].second)) ++compiled;
  });
  set.compiled = compiled;
  if (set.compiled > 0) disk.trim();

  const std::scoped_lock lock(context.pipelines_mutex);
  context.pipelines.merge(missing);
  drop_idle_pipelines(context);
  return set;
}

}  // namespace vulkite
