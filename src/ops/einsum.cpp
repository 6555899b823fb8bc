// Einsum, as a sequence of matrix products.

#include <array>

#include "kernels/array/fold.h"
#include "kernels/array/matmul.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

// Gives each axis that an ellipsis stands for a label of its own: a digit, counting from the last.
std::string expand_ellipsis(std::string term, size_t axes) {
  const size_t place = term.find("...");
  if (place == std::string::npos) return term;
  std::string digits;
  while (axes-- > 0) digits += static_cast<char>('0' + axes);
  return term.replace(place, 3, digits);
}

struct Equation {
  std::vector<std::string> terms;  // a label for each axis of each input
  std::string labels;              // the output's, and then those that are summed over
  size_t output_rank = 0;
};

Equation parse(const Call& call) {
  auto text = call.node.attribute<std::string>("equation", "");
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const std::string left = text.substr(0, arrow) + ',';
  require(std::cmp_equal(std::ranges::count(left, ','), call.inputs.size()),
          "its equation does not have one term an input");
  Equation equation;
  std::string all;
  size_t start = 0;
  size_t hidden_axes = 0;
  for (const Array& input : call.inputs) {
    const std::string term = left.substr(start, left.find(',', start) - start);
    start += term.size() + 1;
    const size_t hidden = input.rank() - std::min(input.rank(), expand_ellipsis(term, 0).size());
    hidden_axes = std::max(hidden_axes, hidden);
    all += equation.terms.emplace_back(expand_ellipsis(term, hidden));
    require(equation.terms.back().size() == input.rank() && hidden < 10,
            "the term '{}' does not suit {} axes", term, input.rank());
  }
  std::ranges::sort(all);
  std::string& labels = equation.labels;
  labels =
      expand_ellipsis(arrow == std::string::npos ? "..." : text.substr(arrow + 2), hidden_axes);
  for (const char label : all) {
    if (arrow == std::string::npos && label > '9' && std::ranges::count(all, label) == 1)
      labels += label;
  }
  for (const char label : labels) {
    require(std::ranges::count(labels, label) == 1 && all.contains(label),
            "its output cannot have the label '{}'", label);
  }
  equation.output_rank = labels.size();
  for (const char label : all) {
    if (!labels.contains(label)) labels += label;
  }
  return equation;
}

// With an axis for every label. A label that repeats takes the diagonal.
Array align(const Array& x, const std::string& term, const std::string& labels) {
  Array aligned = x;
  aligned.shape.assign(labels.size(), 1);
  aligned.strides.assign(labels.size(), 0);
  for (size_t axis = 0; axis < term.size(); ++axis) {
    require(x.shape[axis] == x.shape[term.find(term[axis])], "a diagonal's axes differ in size");
    aligned.shape[labels.find(term[axis])] = x.shape[axis];
    aligned.strides[labels.find(term[axis])] += x.strides[axis];
  }
  return aligned;
}

// sum(a * b, summed), with the axes kept.
Array contract(const Array& a, const Array& b, const Sizes& summed) {
  enum Role : uint8_t { kBatch, kRow, kSummed, kColumn };
  Sizes shape = broadcast_sizes(a.shape, b.shape);
  std::array<Sizes, 4> axes;
  std::array<int64_t, 4> sizes{1, 1, 1, 1};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_summed = std::ranges::contains(summed, axis);
    const Role role = is_summed            ? kSummed
                      : b.shape[axis] == 1 ? kRow
                      : a.shape[axis] == 1 ? kColumn
                                           : kBatch;
    axes[role].push_back(static_cast<int64_t>(axis));
    sizes[role] *= shape[axis];
  }
  Sizes order;
  for (const Sizes& some : axes) order.insert(order.end(), some.begin(), some.end());
  const auto matrices = [&](const Array& x, Role rows, Role columns) {
    Sizes widened = x.shape;
    for (const int64_t axis : summed) widened[axis] = shape[axis];
    return reshape(transpose(broadcast_to(x, widened), order),
                   {sizes[kBatch], sizes[rows], sizes[columns]});
  };
  const Array product = matmul(matrices(a, kRow, kSummed), matrices(b, kSummed, kColumn));

  for (const int64_t axis : summed) shape[axis] = 1;
  Sizes ordered_shape;
  Sizes inverse(order.size());
  for (const int64_t axis : order) {
    inverse[axis] = std::ssize(ordered_shape);
    ordered_shape.push_back(shape[axis]);
  }
  return transpose(reshape(product, ordered_shape), inverse);
}

Arrays einsum(const Call& call) {
  const auto [terms, labels, output_rank] = parse(call);
  Array total = align(call[0], terms[0], labels);
  for (size_t index = 1; index < terms.size(); ++index) {
    std::string later;
    for (const std::string& term : std::span(terms).subspan(index + 1)) later += term;
    Sizes finished;
    for (const int64_t axis : axes_between(output_rank, labels.size())) {
      if (!later.contains(labels[axis])) finished.push_back(axis);
    }
    total = contract(total, align(call[index], terms[index], labels), finished);
  }
  if (terms.size() == 1) total = sum(total, axes_between(output_rank, labels.size()));
  return {reshape(total, spliced(total.shape, output_rank, labels.size() - output_rank, {}))};
}

constexpr auto kEinsumOps =
    std::to_array<OpDef>({{.name = "Einsum", .routine = einsum, .check = check_narrow}});

}  // namespace

std::span<const OpDef> einsum_ops() { return kEinsumOps; }

}  // namespace vulkite
