#pragma once

#include <memory>
#include <span>
#include <vector>

#include "provider/fused_node.h"
#include "provider/graph_reader.h"
#include "provider/partition.h"
#include "provider/placement_log.h"
#include "provider/runtime.h"

namespace vulkite::provider {

// The provider within one session: claims nodes and compiles them for the session's device.
class ExecutionProvider : public OrtEp {
 public:
  ExecutionProvider(NodeSetting setting, int ort_minor_version);

 private:
  OrtAllocator* make_allocator(const OrtMemoryInfo* info) const;
  void claim_nodes(const OrtGraph* graph, OrtEpGraphSupportInfo* support);
  const char* setting_refusal(bool top_level, bool is_control_flow) const;
  void decide_on_nodes(bool top_level, std::span<const OrtNode* const> nodes,
                       std::span<PartitionNode> decisions, OrtEpGraphSupportInfo* support);
  OrtNodeComputeInfo* compile(const OrtGraph* graph, const OrtNode* fused_node);

  Runtime ort_;
  bool compiles_once_;
  bool has_compiled_ = false;
  OrtOwned<OrtKernelRegistry> kernels_;
  GraphReader reader_;
  PlacementLog placement_;
  NodeSetting setting_;
  // Of the graph offered last, whose partitions are compiled next: the inputs whose declared sizes
  // ONNX Runtime checks on each run. A partition's own graph does not tell them from other values.
  NameSet enforced_inputs_;
};

}  // namespace vulkite::provider
