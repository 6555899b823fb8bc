#pragma once

#include <cstdint>
#include <vector>

namespace vulkite {

struct Dispatch;

// One step of x = f(x, y). The numbers are those of chain.glsl.
struct Step {
  enum class Op : uint8_t {
    kAdd = 1,
    kSubtract,      // x - y
    kSubtractFrom,  // y - x
    kMultiply,
    kDivide,       // x / y
    kDivideInto,   // y / x
    kAtLeast,      // max(x, a)
    kClip,         // min(max(x, a), b)
    kLeakyRelu,    // x < 0 ? a * x : x
    kHardSigmoid,  // clip(a * x + b, 0, 1)
    kSigmoid,
    kTanh,
    kExp,
    kErf,
  };
  // What y is. The saved value starts as the chain's input, which is how x * sigmoid(x) is said.
  enum class Operand : uint8_t { kImmediate, kSaved, kFirstTensor, kSecondTensor };

  Op op = Op::kAdd;
  Operand operand = Operand::kImmediate;  // the immediate is `a`
  float a = 0;
  float b = 0;
  bool saves = false;  // x becomes the saved value before this step

  bool reads_tensor() const { return operand >= Operand::kFirstTensor; }
  // Of that tensor, among the inputs of the chain's node.
  size_t input_index() const { return operand == Operand::kFirstTensor ? 1 : 2; }

  // For the binary ops: the same function with x and y exchanged.
  Step mirrored() const;
};

// Elementwise steps, computed in fp32 with nothing stored between them.
using Chain = std::vector<Step>;

inline constexpr size_t kMaxChainSteps = 6;
inline constexpr size_t kEpilogueId = 3;  // the first constant of a kernel's own chain

void set_chain(Dispatch& dispatch, size_t first_id, const Chain& chain);

// Roughly, for each element.
double count_instructions(const Chain& chain);

}  // namespace vulkite
