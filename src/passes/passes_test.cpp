// What the rewrites do to a graph, where the dispatches that tests/test_fusions.py counts depend on
// the device or cannot tell.

#include "passes/passes.h"

#include <gtest/gtest.h>

#include "ops/conv.h"
#include "ops/elementwise.h"
#include "ops/reduce.h"
#include "ops/transpose.h"

namespace vulkite {
namespace {

using Names = std::vector<std::string>;

constexpr int64_t kChannels = 16;

class Passes : public testing::Test {
 protected:
  template <class T>
  Value& add(std::string name, T operation, Value& input,
             ElementType type = ElementType::kFloat16) {
    return graph.add_node(std::move(name), std::make_unique<T>(std::move(operation)), {&input},
                          type);
  }

  Value& conv(std::string name, Value& input, int64_t kernel = 1, int64_t groups = 1) {
    ConvStage stage;
    stage.sliding.spatial_axes = 2;
    stage.shape.kernel = {kernel, kernel};
    stage.shape.input_channels = stage.shape.output_channels = kChannels;
    stage.shape.groups = groups;
    const auto weights = std::span(ones).first(kChannels * kChannels / groups * kernel * kernel);
    stage.set_weights({.type = ElementType::kFloat16, .bytes = std::as_bytes(weights)}, false);
    return add(std::move(name), Conv(std::move(stage)), input);
  }

  Value& step(std::string name, Value& input, Step::Op op, float immediate = 0) {
    return add(std::move(name), Elementwise({{.op = op, .a = immediate}}), input);
  }

  // Runs one rewrite over the graph, and returns the nodes that are left.
  Names after(bool (*rewrite)(Graph&, Node&)) {
    for (Node& node : graph.nodes()) rewrite(graph, node);
    return names();
  }

  Names names() const {
    Names all;
    for (const Node& node : graph.nodes()) all.push_back(node.name);
    return all;
  }

  std::vector<uint16_t> ones = std::vector(kChannels * kChannels * 9, float_to_half(1));
  Graph graph;
  Value& image = graph.add_input("image", ElementType::kFloat16, {.shape = {1, kChannels, 9, 9}});
};

TEST_F(Passes, TransposesCompose) {
  Value& y = add("q", Transpose({1, 0, 2, 3}), add("p", Transpose({0, 2, 3, 1}), image));
  ASSERT_EQ(after(merge_transposes), Names{"p + q"});
  EXPECT_EQ(y.producer->as<Transpose>()->perm, (std::vector<size_t>{2, 0, 3, 1}));
}

TEST_F(Passes, AScaleFoldsIntoWeights) {
  Value& y = step("scale", conv("conv", image), Step::Op::kMultiply, 3);
  ASSERT_EQ(after(fold_channel_affine), Names{"conv + scale"});
  EXPECT_EQ(y.producer->as<Conv>()->stages[0].weights.scale, std::vector(kChannels, 3.0F));
}

TEST_F(Passes, AScaleThatHalvesCannotHoldStays) {
  step("large", conv("a", image), Step::Op::kMultiply, 1e5F);
  step("small", conv("b", image), Step::Op::kMultiply, 1e-5F);
  EXPECT_EQ(after(fold_channel_affine), (Names{"a", "large", "b", "small"}));
}

TEST_F(Passes, ChainsMergeButNotAcrossARoundingCast) {
  Value& wide = add("up", Elementwise({}), image, ElementType::kFloat32);
  step("tanh", add("down", Elementwise({}, true), wide), Step::Op::kTanh);
  Value& input = graph.add_input("wide", ElementType::kFloat32, {.shape = {4}});
  step("sigmoid", add("round", Elementwise({}, true), input), Step::Op::kSigmoid);
  EXPECT_EQ(after(merge_chains), (Names{"up + down", "tanh", "round", "sigmoid"}));
}

TEST_F(Passes, ABlockBecomesOneNode) {
  conv("next", conv("project", conv("filter", conv("expand", image), 3, kChannels)));
  EXPECT_EQ(after(fuse_inverted_residual), (Names{"expand + filter + project", "next"}));
}

TEST_F(Passes, ABlockEndsAtAValueThatOthersNeed) {
  Value& filtered = conv("filter", conv("expand", image), 3, kChannels);
  graph.add_output(filtered);
  conv("project", filtered);
  EXPECT_EQ(after(fuse_inverted_residual), (Names{"expand + filter", "project"}));
}

TEST_F(Passes, ADenseWindowMakesNoBlock) {
  conv("c", conv("b", conv("a", image), 3));
  EXPECT_EQ(after(fuse_inverted_residual), (Names{"a", "b", "c"}));
}

TEST_F(Passes, OnlyAMeanOverTheImageJoinsItsConv) {
  add("mean", Reduce(Reduction::kMean, {2, 4}, true), conv("a", image));
  add("max", Reduce(Reduction::kMax, {2, 4}, true), conv("b", image));
  add("rows", Reduce(Reduction::kMean, {3, 4}, true), conv("c", image));
  EXPECT_EQ(after(fuse_average), (Names{"a + mean", "b", "max", "c", "rows"}));
}

TEST_F(Passes, LayoutChangesOnceAtEachEdgeAndNotBetweenConvs) {
  conv("side", image);
  graph.add_output(conv("b", step("tanh", conv("a", image), Step::Op::kTanh)));
  assign_layouts(graph);
  EXPECT_EQ(names(), (Names{"layout of image", "side", "a", "tanh", "b", "layout of b"}));
  EXPECT_EQ(graph.outputs()[0]->layout, Layout::kRowMajor);
}

}  // namespace
}  // namespace vulkite
