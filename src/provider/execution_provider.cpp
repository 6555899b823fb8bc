#include "provider/execution_provider.h"

#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "ops/registry.h"
#include "provider/allocator.h"
#include "provider/control_flow.h"
#include "provider/fused_node.h"
#include "provider/kernel_registry.h"
#include "provider/profiler.h"

namespace vulkite::provider {
namespace {

// Half of the 64 MB that a session may hold beyond its weights and activations.
constexpr uint64_t kMaxIdleBytes = uint64_t{32} << 20U;

// Before it, the fused nodes of a second graph or round get the names of the first's, and clash.
constexpr int kFirstMinorVersionWithRounds = 25;

ExecutionProvider& provider(OrtEp* self) { return *static_cast<ExecutionProvider*>(self); }

std::vector<PartitionNode> link_nodes(const GraphReader& reader,
                                      std::span<const OrtNode* const> nodes) {
  std::vector<PartitionNode> linked(nodes.size());
  std::unordered_map<std::string_view, size_t> producers;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const std::string_view input : reader.input_names(nodes[index])) {
      const auto producer = producers.find(input);
      if (producer != producers.end()) linked[index].producers.push_back(producer->second);
    }
    for (const std::string_view output : reader.output_names(nodes[index])) {
      producers.emplace(output, index);
    }
  }
  return linked;
}

}  // namespace

ExecutionProvider::ExecutionProvider(NodeSetting setting, int ort_minor_version)
    : OrtEp{},
      ort_(setting.ort),
      compiles_once_(ort_minor_version < kFirstMinorVersionWithRounds),
      kernels_(make_kernel_registry(ort_)),
      reader_(ort_),
      placement_(ort_, setting.logger),
      setting_(std::move(setting)) {
  ort_version_supported = kApiVersion;
  GetName = [](const OrtEp*) noexcept { return kProviderName; };
  GetCapability = [](OrtEp* self, const OrtGraph* graph, OrtEpGraphSupportInfo* support) noexcept {
    return provider(self).ort_.guard([&] { provider(self).claim_nodes(graph, support); });
  };
  Compile = [](OrtEp* self, const OrtGraph** graphs, const OrtNode** fused_nodes, size_t count,
               OrtNodeComputeInfo** compiled, OrtNode** /*context_nodes*/) noexcept {
    return provider(self).ort_.guard([&] {
      for (size_t index = 0; index < count; ++index) {
        compiled[index] = provider(self).compile(graphs[index], fused_nodes[index]);
      }
    });
  };
  ReleaseNodeComputeInfos = [](OrtEp*, OrtNodeComputeInfo** compiled, size_t count) noexcept {
    for (auto* node : std::span(compiled, count)) delete static_cast<FusedNode*>(node);
  };
  GetKernelRegistry = [](OrtEp* self, const OrtKernelRegistry** registry) noexcept -> OrtStatus* {
    *registry = provider(self).kernels_.get();
    return nullptr;
  };
  CreateAllocator = [](OrtEp* self, const OrtMemoryInfo* info, OrtAllocator** allocator) noexcept {
    return provider(self).ort_.guard([&] { *allocator = provider(self).make_allocator(info); });
  };
  CreateProfiler = [](OrtEp* self, OrtEpProfilerImpl** profiler) noexcept {
    return provider(self).ort_.guard([&] { *profiler = make_profiler(provider(self).ort_); });
  };
  OnRunStart = [](OrtEp* self, const OrtRunOptions*) noexcept {
    return provider(self).ort_.guard([&] { provider(self).placement_.report_once(); });
  };
  if (setting_.tensors_on_host) {
    GetName = [](const OrtEp*) noexcept { return kGenAiProviderName; };
    GetKernelRegistry = nullptr;
    CreateAllocator = nullptr;
  }
}

// Whichever of our devices `info` names, a session's tensors belong on the one that it runs on.
OrtAllocator* ExecutionProvider::make_allocator(const OrtMemoryInfo* info) const {
  return new Allocator(info, [device = setting_.device] { return device; }, kMaxIdleBytes);
}

void ExecutionProvider::claim_nodes(const OrtGraph* graph, OrtEpGraphSupportInfo* support) {
  // ONNX Runtime copies such a body into a Loop and offers it again. A fused node breaks the copy.
  if (reader_.is_body_of(graph, "SequenceMap")) return;
  const bool top_level = reader_.is_top_level(graph);
  enforced_inputs_ = top_level ? reader_.required_inputs(graph) : NameSet();

  const std::vector<const OrtNode*> nodes = reader_.nodes(graph);
  std::vector<PartitionNode> decisions = link_nodes(reader_, nodes);
  decide_on_nodes(top_level, nodes, decisions, support);
  if (top_level) placement_.end_round();

  const OrtNodeFusionOptions fusion{.ort_version_supported = kApiVersion,
                                    .drop_constant_initializers = true};
  for (const std::vector<size_t>& partition : form_partitions(decisions)) {
    std::vector<const OrtNode*> members;
    members.reserve(partition.size());
    for (const size_t index : partition) members.push_back(nodes[index]);
    ort_.check(ort_.ep().EpGraphSupportInfo_AddNodesToFuse(support, members.data(), members.size(),
                                                           &fusion));
  }
}

const char* ExecutionProvider::setting_refusal(bool top_level, bool is_control_flow) const {
  if (is_control_flow && setting_.tensors_on_host) return "its tensors are on the host";
  if (!compiles_once_) return nullptr;
  // Bodies are offered first, so they are declined to keep the one round for the main graph.
  if (!top_level || is_control_flow) return "control flow needs ONNX Runtime 1.25 or later";
  return has_compiled_ ? "a node that is offered late needs ONNX Runtime 1.25 or later" : nullptr;
}

void ExecutionProvider::decide_on_nodes(bool top_level, std::span<const OrtNode* const> nodes,
                                        std::span<PartitionNode> decisions,
                                        OrtEpGraphSupportInfo* support) {
  for (size_t index = 0; index < nodes.size(); ++index) {
    const OrtNode* node = nodes[index];
    if (reader_.is_assigned(node)) {
      placement_.pass_over(reader_.first_output_name(node));
      continue;
    }
    std::optional<std::string> refusal;
    bool stands_alone = false;
    try {
      const OnnxNode onnx = reader_.read_for_engine(node);
      stands_alone = is_control_flow(onnx);
      refusal = stands_alone ? find_control_flow_refusal(onnx) : find_refusal(onnx);
    } catch (const Error& error) {
      // Damaged external weights, say. ONNX Runtime would keep our error from the caller.
      refusal = error.what();
    }
    if (const char* cause = setting_refusal(top_level, stands_alone); cause != nullptr && !refusal)
      refusal = cause;
    decisions[index].accepted = !refusal && !stands_alone;
    if (refusal) {
      placement_.decline(reader_.read_heading(node), reader_.first_output_name(node),
                         std::move(*refusal));
    } else if (stands_alone) {
      ort_.check(ort_.ep().EpGraphSupportInfo_AddSingleNode(support, node));
    }
  }
}

OrtNodeComputeInfo* ExecutionProvider::compile(const OrtGraph* graph, const OrtNode* fused_node) {
  const OnnxGraph partition = reader_.read_partition(graph, fused_node, enforced_inputs_);
  has_compiled_ = true;
  PlacementLog::claim(partition.nodes.size());
  return compile_partition(setting_, partition).release();
}

}  // namespace vulkite::provider
