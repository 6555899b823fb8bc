#include "vulkan/recording.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "vulkan/allocation.h"
#include "vulkan/queue.h"
#include "vulkan/submission.h"

namespace vulkite {
namespace {

// Windows resets a GPU after 2 s. The rates are those of a weak GPU of each kind.
constexpr double kMaxSubmissionSeconds = 0.2;

double slowest_seconds(const Command& command, AdapterKind kind) {
  const double speed = kind == AdapterKind::kDiscrete ? 5 : 1;
  return (command.flops / 100e9 + command.bytes / 10e9) / speed;
}

}  // namespace

class Recording::State {
 public:
  State(std::shared_ptr<Device> device, std::vector<Command> commands, Options options)
      : device_(std::move(device)),
        context_(device_->context()),
        commands_(std::move(commands)),
        bound_(commands_.size() * kBindingCount),
        host_reads_(options.host_reads),
        submission_(context_) {
    if (commands_.empty()) return;
    allocate_sets();
    if (!options.timed) return;
    queries_ = context_.create(
        "vkCreateQueryPool", context_.vk.vkCreateQueryPool, context_.vk.vkDestroyQueryPool,
        VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                              .queryType = VK_QUERY_TYPE_TIMESTAMP,
                              .queryCount = timestamp_count()});
  }

  void bind(size_t command, uint32_t binding, BufferPlace place, uint64_t size_bytes) {
    const Bound wanted{place.buffer->serial(), place.offset_bytes, size_bytes};
    Bound& bound = bound_[command * kBindingCount + binding];
    if (bound == wanted) return;
    wait();
    bound = wanted;
    const VkDescriptorBufferInfo range{.buffer = place.buffer->allocation().buffer.get(),
                                       .offset = place.offset_bytes,
                                       .range = size_bytes};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[command],
                                     .dstBinding = binding,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = &range};
    context_.vk.vkUpdateDescriptorSets(context_.device.get(), 1, &write, 0, nullptr);
    if (!device_->abilities().update_after_bind) recorded_ = false;
  }

  Ticket submit(std::span<const BufferPlace> shared) {
    if (commands_.empty()) return 0;
    if (!std::exchange(recorded_, false)) record();
    const Ticket ticket = submission_.submit(shared);
    recorded_ = true;
    return ticket;
  }

  void wait() const { submission_.wait(); }

  std::vector<double> microseconds() const {
    if (!queries_) return {};
    std::vector<uint64_t> ticks(timestamp_count());
    context_.queue->check_alive(context_.vk.vkGetQueryPoolResults(
                                    context_.device.get(), queries_.get(), 0, timestamp_count(),
                                    std::span(ticks).size_bytes(), ticks.data(), sizeof(uint64_t),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                                "vkGetQueryPoolResults");
    const uint64_t mask = ~uint64_t{0} >> (64 - context_.physical.timestamp_bits);
    std::vector<double> times(commands_.size());
    for (size_t index = 0; index < times.size(); ++index) {
      times[index] = static_cast<double>((ticks[index + 1] - ticks[index]) & mask) *
                     context_.physical.timestamp_period_ns / 1000;
    }
    return times;
  }

 private:
  struct Bound {
    uint64_t serial = 0;
    uint64_t offset_bytes = 0;
    uint64_t size_bytes = 0;
    bool operator==(const Bound&) const = default;
  };

  uint32_t timestamp_count() const { return static_cast<uint32_t>(commands_.size() + 1); }

  void allocate_sets() {
    const auto count = static_cast<uint32_t>(commands_.size());
    const VkDescriptorPoolSize size{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                    .descriptorCount = count * kBindingCount};
    VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                    .maxSets = count,
                                    .poolSizeCount = 1,
                                    .pPoolSizes = &size};
    if (device_->abilities().update_after_bind) {
      info.flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
    }
    pool_ = context_.create("vkCreateDescriptorPool", context_.vk.vkCreateDescriptorPool,
                            context_.vk.vkDestroyDescriptorPool, info);
    const std::vector layouts(count, context_.set_layout.get());
    const VkDescriptorSetAllocateInfo sets{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool_.get(),
                                           .descriptorSetCount = count,
                                           .pSetLayouts = layouts.data()};
    sets_.resize(count);
    check(context_.vk.vkAllocateDescriptorSets(context_.device.get(), &sets, sets_.data()),
          "vkAllocateDescriptorSets");
  }

  void record() {
    submission_.reset();
    part_ = submission_.begin_part();
    part_seconds_ = 0;
    if (queries_) context_.vk.vkCmdResetQueryPool(part_, queries_.get(), 0, timestamp_count());
    for (uint32_t index = 0; index < commands_.size(); ++index) {
      write_timestamp(index);
      if (commands_[index].barrier_before || queries_) {
        submission_.barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
      }
      record_slices(commands_[index], sets_[index]);
    }
    write_timestamp(timestamp_count() - 1);
    if (host_reads_) {
      submission_.barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                          VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    }
  }

  void write_timestamp(uint32_t index) {
    if (!queries_) return;
    context_.vk.vkCmdWriteTimestamp(part_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                    index);
  }

  void record_slices(const Command& command, VkDescriptorSet set) {
    const VulkanFunctions& vk = context_.vk;
    VkPipelineLayout layout = context_.pipeline_layout.get();
    const double workgroup_seconds =
        slowest_seconds(command, device_->adapter().kind) / command.workgroups;
    const auto slice = static_cast<uint32_t>(std::clamp<double>(
        kMaxSubmissionSeconds / workgroup_seconds, 1, device_->abilities().max_workgroups));
    std::array<uint32_t, 1 + kMaxParameterWords> words{};
    std::ranges::copy(command.parameters, words.begin() + 1);

    for (uint32_t first = 0; first < command.workgroups;) {
      const uint32_t count = std::min(slice, command.workgroups - first);
      if (part_seconds_ > 0 && part_seconds_ + count * workgroup_seconds > kMaxSubmissionSeconds) {
        part_ = submission_.begin_part();
        part_seconds_ = 0;
      }
      // Slices write disjoint parts of one binding, which validation cannot tell from a race.
      if (first > 0) {
        submission_.barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT);
      }
      words[0] = first;
      vk.vkCmdBindPipeline(part_, VK_PIPELINE_BIND_POINT_COMPUTE, command.pipeline->handle.get());
      vk.vkCmdBindDescriptorSets(part_, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                                 nullptr);
      vk.vkCmdPushConstants(part_, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof words,
                            words.data());
      vk.vkCmdDispatch(part_, count, 1, 1);
      part_seconds_ += count * workgroup_seconds;
      first += count;
    }
  }

  std::shared_ptr<Device> device_;
  Device::Context& context_;
  std::vector<Command> commands_;
  std::vector<Bound> bound_;
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;
  Owned<VkQueryPool> queries_;
  bool host_reads_;
  Submission submission_;  // after all that it uses, because its destructor waits for the device
  bool recorded_ = false;
  VkCommandBuffer part_ = VK_NULL_HANDLE;  // these two only while recording
  double part_seconds_ = 0;
};

Recording::Recording(std::shared_ptr<Device> device, std::vector<Command> commands, Options options)
    : state_(std::make_unique<State>(std::move(device), std::move(commands), options)) {}

Recording::~Recording() = default;

void Recording::bind(size_t command, uint32_t binding, BufferPlace place, uint64_t size_bytes) {
  state_->bind(command, binding, place, size_bytes);
}

Ticket Recording::submit(std::span<const BufferPlace> shared) { return state_->submit(shared); }

void Recording::wait() const { state_->wait(); }

std::vector<double> Recording::microseconds() const { return state_->microseconds(); }

}  // namespace vulkite
