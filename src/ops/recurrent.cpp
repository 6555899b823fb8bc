// RNN, GRU and LSTM. The steps are unrolled into the plan.

#include <array>

#include "kernels/array/matmul.h"
#include "ops/op_def.h"
#include "ops/sequences.h"

namespace vulkite {
namespace {

using enum Function;
using Names = std::vector<std::string>;

// One direction of a layer.
struct Cell {
  // Of the weights, with the gates side by side.
  Array gate(const Array& x, int64_t index) const { return slice(x, -1, index * hidden, hidden); }

  Array activate(size_t index, const Array& x) const {
    const std::string& name = activations[index];
    return name == "Relu" ? maximum(x, 0) : apply(name == "Tanh" ? kTanh : kSigmoid, {x});
  }

  Array clip_and_activate(size_t index, const Array& x) const {
    const float limit = call.real("clip", 0);
    return activate(index, limit > 0 ? clamp(x, -limit, limit) : x);
  }

  const Call& call;
  int64_t direction;
  int64_t hidden;
  std::span<const std::string> activations;
  Array weights;  // [hidden, gates * hidden]
  Array bias;     // the recurrent one
};

// Takes the input's share of the gates and the states, and gives the next states.
using Advance = Arrays (*)(const Cell&, const Array& from_input, const Arrays& states);

Arrays advance_rnn(const Cell& cell, const Array& from_input, const Arrays& states) {
  return {cell.clip_and_activate(0, from_input + matmul(states[0], cell.weights))};
}

Arrays advance_gru(const Cell& cell, const Array& from_input, const Arrays& states) {
  const Array& state = states[0];
  const Array from_state = matmul(state, cell.weights);
  const Array gates =
      cell.clip_and_activate(0, slice(from_input + from_state, 1, 0, 2 * cell.hidden));
  const Array update = cell.gate(gates, 0);
  const Array reset = cell.gate(gates, 1);
  // The input's share has the recurrent bias in it already, which the first form must also reset.
  const Array bias = cell.gate(cell.bias, 2);
  const Array recalled = cell.call.flag("linear_before_reset")
                             ? reset * (cell.gate(from_state, 2) + bias) - bias
                             : matmul(reset * state, cell.gate(cell.weights, 2));
  const Array candidate = cell.clip_and_activate(1, cell.gate(from_input, 2) + recalled);
  return {candidate + update * (state - candidate)};
}

// The gates are input, output, forget and cell; the first three may have peepholes.
Arrays advance_lstm(const Cell& cell, const Array& from_input, const Arrays& states) {
  const Call& call = cell.call;
  const Array sums = from_input + matmul(states[0], cell.weights);
  const Array plain_gates = cell.clip_and_activate(0, sums);
  const auto open = [&](int64_t index, const Array& memory) {
    if (!call.has(7)) return cell.gate(plain_gates, index);
    const Array peephole = cell.gate(at(call[7], 0, cell.direction), index);
    return cell.clip_and_activate(0, cell.gate(sums, index) + peephole * memory);
  };
  const Array input = open(0, states[1]);
  const Array forget = call.flag("input_forget") ? 1 - input : open(2, states[1]);
  const Array memory = forget * states[1] + input * cell.clip_and_activate(1, cell.gate(sums, 3));
  return {open(1, memory) * cell.activate(2, memory), memory};
}

struct Layer {
  Advance advance;
  int64_t gates;
  size_t states;
  Names activations;  // the default ones, of one direction
};

// x is [time, batch, features]. Gives every step's output, and then the last states.
Arrays run_forwards(const Layer& layer, const Cell& cell, const Array& x, Arrays states) {
  const Call& call = cell.call;
  if (x.size(0) == 0) {
    for (Array& state : states) state = filled(call.program, state.type, state.shape, 0);
    states.insert(states.begin(), slice(unsqueeze(states[0], 0), 0, 0, 0));
    return states;
  }
  Array from_input = matmul(merge_axes(x, 0, 2), transpose(at(call[1], 0, cell.direction), {1, 0}));
  if (call.has(3)) {
    from_input =
        from_input + (slice(at(call[3], 0, cell.direction), 0, 0, cell.bias.count()) + cell.bias);
  }
  from_input = split_axis(from_input, 0, {x.size(0), x.size(1)});
  const Array time = along(iota(call.program, x.size(0)), 0, 3);
  const Array running = call.has(4) ? time < along(call[4], 1, 3) : Array();
  StepJoiner outputs(0);
  for (int64_t step = 0; step < x.size(0); ++step) {
    const Arrays next = layer.advance(cell, at(from_input, 0, step), states);
    for (size_t index = 0; index < states.size(); ++index) {
      states[index] =
          call.has(4) ? select(at(running, 0, step), next[index], states[index]) : next[index];
    }
    outputs.add(unsqueeze(next[0], 0));
  }
  states.insert(states.begin(), outputs.result());
  if (!call.has(4)) return states;
  // What is past a sequence's end is zero, and so are the states of an empty one.
  for (Array& result : states) {
    result = select(result.rank() == 3 ? running : at(running, 0, 0), result, 0);
  }
  return states;
}

Arrays run_layer(const Call& call, const Layer& layer) {
  const auto direction = call.choice("direction", {"forward", "reverse", "bidirectional"});
  const int64_t directions = direction == "bidirectional" ? 2 : 1;
  const int64_t batch_axis = call.flag("layout") ? 0 : 1;
  require_shape(call[0], {-1, -1, -1}, "its input");
  const Array x = move_axis(call[0], batch_axis, 1);
  const int64_t hidden = call.integer("hidden_size", call[2].size(-1));
  const int64_t width = layer.gates * hidden;
  require_shape(call[2], {directions, width, hidden}, "R");
  require_shape(call[1], {directions, width, x.size(2)}, "W");
  const Array zero = filled(call.program, ElementType::kFloat32, {}, 0);
  const Array biases = call.input_or(3, broadcast_to(zero, {directions, 2 * width}));
  require_shape(biases, {directions, 2 * width}, "B");
  if (call.has(4)) require_lengths(call[4], x);
  if (call.has(7)) require_shape(call[7], {directions, 3 * hidden}, "P");
  const Names names = call.node.attribute("activations", layer.activations);
  const size_t per_direction = layer.activations.size();
  require(names.size() >= per_direction, "it has too few activations");

  std::vector<Arrays> results(1 + layer.states);
  for (int64_t index = 0; index < directions; ++index) {
    const auto orient = [&](const Array& steps) {
      if (direction != "reverse" && index == 0) return steps;
      return call.has(4) ? reverse_sequences(steps, call[4]) : reverse(steps, 0);
    };
    Arrays states(layer.states, broadcast_to(zero, {x.size(1), hidden}));
    for (size_t state = 0; state < layer.states; ++state) {
      if (!call.has(5 + state)) continue;
      const Array initial = move_axis(call[5 + state], batch_axis, 1);
      require_shape(initial, {directions, x.size(1), hidden}, "an initial state");
      states[state] = at(initial, 0, index);
    }
    const size_t first_name = std::min(index * per_direction, names.size() - per_direction);
    const Cell cell{.call = call,
                    .direction = index,
                    .hidden = hidden,
                    .activations = std::span(names).subspan(first_name),
                    .weights = transpose(at(call[2], 0, index), {1, 0}),
                    .bias = slice(at(biases, 0, index), 0, width, width)};
    Arrays parts = run_forwards(layer, cell, orient(x), std::move(states));
    parts[0] = orient(parts[0]);
    for (size_t part = 0; part < parts.size(); ++part) results[part].push_back(parts[part]);
  }
  Arrays outputs;
  for (const Arrays& parts : results) {
    const Array joined = stack(parts, -3);
    outputs.push_back(batch_axis == 0 ? move_axis(joined, -2, 0) : joined);
  }
  return outputs;
}

Arrays rnn(const Call& call) { return run_layer(call, {advance_rnn, 1, 1, {"Tanh"}}); }

Arrays gru(const Call& call) { return run_layer(call, {advance_gru, 3, 1, {"Sigmoid", "Tanh"}}); }

Arrays lstm(const Call& call) {
  return run_layer(call, {advance_lstm, 4, 2, {"Sigmoid", "Tanh", "Tanh"}});
}

void check_layer(const OnnxNode& node) {
  if (node.outputs.empty()) decline("it has no outputs");
  for (const std::string& name : node.attribute("activations", Names{})) {
    if (name != "Sigmoid" && name != "Tanh" && name != "Relu")
      decline("its activation is {}", name);
  }
}

constexpr auto kRecurrentOps = std::to_array<OpDef>({
    {.name = "GRU", .routine = gru, .first_version = 7, .check = check_layer},
    {.name = "LSTM", .routine = lstm, .first_version = 7, .check = check_layer},
    {.name = "RNN", .routine = rnn, .first_version = 7, .check = check_layer},
});

}  // namespace

std::span<const OpDef> recurrent_ops() { return kRecurrentOps; }

}  // namespace vulkite
