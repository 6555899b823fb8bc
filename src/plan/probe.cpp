#include "plan/probe.h"

namespace vulkite {

Model::Lowered split_off_probe(Program& program, const Tensor& tensor, std::span<const size_t> live,
                               size_t first_input) {
  Model::Lowered probe{.program = program};
  const auto hand_over = [&](size_t storage) {
    Storage& before = probe.program.storages[storage];
    Storage& after = program.storages[storage];
    before.kind = Storage::Kind::kOutput;
    before.index = probe.outputs.size();
    after.kind = Storage::Kind::kInput;
    after.index = first_input + before.index;
    probe.outputs.push_back({.shape = {static_cast<int64_t>(before.size_bytes)}});
  };
  hand_over(tensor.region.storage);
  probe.program.drop_unused_dispatches();
  probe.program.require_tensors_to_fit();
  for (const Dispatch& dispatch : probe.program.dispatches) {
    const size_t written = dispatch.bindings[0].storage;
    Storage::Kind& kind = program.storages[written].kind;
    if (kind == Storage::Kind::kArena && std::ranges::contains(live, written)) hand_over(written);
    if (kind == Storage::Kind::kCheck) kind = Storage::Kind::kArena;  // done, so now unused
  }
  return probe;
}

}  // namespace vulkite
