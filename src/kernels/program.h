#pragma once

#include <bit>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/elements.h"
#include "kernels/choices.h"
#include "kernels/tensor.h"
#include "kernels/workload.h"
#include "vulkan/buffer.h"
#include "vulkan/pipeline.h"

namespace vulkite {

// Memory that a program names. The plan decides where each is.
struct Storage {
  enum class Kind : uint8_t { kArena, kWeights, kInput, kOutput, kTable, kCheck };
  Kind kind = Kind::kArena;
  uint64_t size_bytes = 0;
  size_t index = 0;           // of an input or output; a table's or check's offset in bytes
  Buffer* weights = nullptr;  // of kWeights
  bool is_updated = false;    // an input that is changed in place, and so is its own output
};

// A 32-bit constant or parameter of a kernel. The limit on a buffer's size keeps counts in range.
struct Word {
  Word(std::integral auto value) : bits(static_cast<uint32_t>(value)) {}  // NOLINT(*-explicit-*)
  Word(float value) : bits(std::bit_cast<uint32_t>(value)) {}             // NOLINT(*-explicit-*)
  uint32_t bits;
};

struct Dispatch {
  // Sets the constants that tensor.glsl declares.
  Dispatch(const Shader& shader, int64_t threads, const Tensor& output, const Tensor& input);

  void set_constants(size_t first_id, std::initializer_list<Word> words);
  void add_parameters(std::initializer_list<Word> words);
  // Adds the two words that split_off() in tensor.glsl takes.
  void add_divisor(int64_t divisor);

  bool writes(size_t binding) const { return binding == 0 || (also_written >> binding) % 2 != 0; }

  PipelineSpec pipeline;
  std::vector<uint32_t> parameters;
  std::vector<Region> bindings;  // the first is written and the others are read
  uint32_t also_written = 0;     // a bit for each of those; no earlier dispatch may only read it
  Workload workload;
  bool is_by_elements = false;  // its kernel includes array/each_element.glsl
  std::string variant;          // these two are for people
  std::string nodes;
};

// A condition that a kernel tests in each run.
struct Check {
  // Its storage has one of these for each workgroup.
  struct Report {
    int64_t failed = 0;
    int64_t value = 0;
  };
  static constexpr int64_t kReports = kTensorAlignmentBytes / sizeof(Report);

  [[noreturn]] void raise(int64_t value) const;

  std::string message;  // "{}" stands for the value
};

// Gives the elements that a dense tensor has after the program so far has run.
using ReadBack = std::function<Elements(const Tensor&)>;

// The dispatches of a graph at known shapes, in an order that would be right one at a time.
class Program {
 public:
  Program(Abilities abilities, uint32_t variant_rank, ReadBack read_back = {},
          std::shared_ptr<Choices> choices = std::make_shared<Choices>())
      : abilities_(std::move(abilities)),
        variant_rank_(variant_rank),
        read_back_(std::move(read_back)),
        choices_(std::move(choices)) {}

  const Abilities& abilities() const { return abilities_; }
  uint32_t variant_rank() const { return variant_rank_; }
  Choices& choices() const { return *choices_; }

  // The largest power of two up to `wanted` that a workgroup may have.
  int64_t threads_up_to(int64_t wanted) const;

  Region add_storage(const Storage& storage);
  // The tensor gets a storage of the kind given, sized for it.
  Tensor add_tensor(ElementType type, Layout layout, std::vector<int64_t> shape,
                    Storage storage = {});
  // Bytes that the host worked out for this plan.
  Region add_table(std::span<const std::byte> bytes);
  Region add_check(Check check);
  void add(Dispatch dispatch);

  // For what sets a shape. The rest of the program is then right only for these elements.
  Elements read_back(const Tensor& tensor) const;

  // Drops the dispatches that no output and no check depends on, and those whose result has become
  // an input.
  void drop_unused_dispatches();
  // Comes after that: a tensor that is only measured, as fused scores may be, can have any size.
  void require_tensors_to_fit() const;

  std::vector<Storage> storages;
  std::vector<Dispatch> dispatches;
  std::vector<std::byte> tables;
  std::vector<Check> checks;

 private:
  Abilities abilities_;
  uint32_t variant_rank_;
  ReadBack read_back_;
  std::shared_ptr<Choices> choices_;
  std::unordered_map<std::string, Region> known_tables_;  // by content
};

}  // namespace vulkite
