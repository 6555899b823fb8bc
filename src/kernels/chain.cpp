#include "kernels/chain.h"

#include "kernels/program.h"

namespace vulkite {

Step Step::mirrored() const {
  Step step = *this;
  if (op == Op::kSubtract) step.op = Op::kSubtractFrom;
  if (op == Op::kSubtractFrom) step.op = Op::kSubtract;
  if (op == Op::kDivide) step.op = Op::kDivideInto;
  if (op == Op::kDivideInto) step.op = Op::kDivide;
  return step;
}

void set_chain(Dispatch& dispatch, size_t first_id, const Chain& chain) {
  for (size_t index = 0; index < chain.size(); ++index) {
    const Step& step = chain[index];
    const uint32_t code = static_cast<uint32_t>(step.op) |
                          static_cast<uint32_t>(step.operand) << 8U | (step.saves ? 0x10000U : 0U);
    dispatch.set_constants(first_id + 3 * index, {code, step.a, step.b});
  }
}

double count_instructions(const Chain& chain) {
  double count = 0;
  for (const Step& step : chain) {
    count += step.op >= Step::Op::kSigmoid ? 8 : step.op >= Step::Op::kDivide ? 3 : 1;
  }
  return count;
}

}  // namespace vulkite
