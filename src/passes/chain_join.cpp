#include "passes/chain_join.h"

#include <algorithm>

namespace vulkite {
namespace {

using Operand = Step::Operand;

bool reads_saved(const Step& step) { return step.operand == Operand::kSaved; }

// Exchanges the chain's input with the operand of its first step, if that is `link`.
bool start_from(BoundChain& chain, const Value& link) {
  if (chain.inputs[0] == &link) return true;
  if (chain.steps.empty() || !chain.steps[0].reads_tensor()) return false;
  const Step& head = chain.steps[0];
  const size_t index = head.input_index();
  const auto others = std::span(chain.steps).subspan(1);
  const auto until_saved_anew = std::ranges::find_if(others, &Step::saves);
  if (chain.inputs[index] != &link || std::any_of(others.begin(), until_saved_anew, reads_saved) ||
      std::ranges::contains(others, head.operand, &Step::operand)) {
    return false;
  }
  std::swap(chain.inputs[0], chain.inputs[index]);
  chain.steps[0] = head.mirrored();
  return true;
}

}  // namespace

std::optional<BoundChain> join_chains(const BoundChain& first, const Value& link, BoundChain second,
                                      size_t max_operands) {
  if (first.steps.size() + second.steps.size() > kMaxChainSteps || !start_from(second, link) ||
      std::ranges::count(second.inputs, &link) > 1) {
    return {};
  }
  const auto until_saved_anew = std::ranges::find_if(second.steps, &Step::saves);
  if (!first.steps.empty() && std::any_of(second.steps.begin(), until_saved_anew, reads_saved)) {
    second.steps[0].saves = true;
  }

  BoundChain joined = first;
  for (Step step : second.steps) {
    if (step.reads_tensor()) {
      Value* operand = second.inputs[step.input_index()];
      const bool input_is_saved = !step.saves && std::ranges::none_of(joined.steps, &Step::saves);
      if (operand == joined.inputs[0] && input_is_saved) {
        step.operand = Operand::kSaved;
      } else {
        auto found = std::find(joined.inputs.begin() + 1, joined.inputs.end(), operand);
        if (found == joined.inputs.end()) found = joined.inputs.insert(found, operand);
        step.operand =
            found == joined.inputs.begin() + 1 ? Operand::kFirstTensor : Operand::kSecondTensor;
      }
    }
    joined.steps.push_back(step);
  }
  if (joined.inputs.size() > 1 + max_operands) return {};
  return joined;
}

}  // namespace vulkite
