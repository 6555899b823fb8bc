#include "host/diagnosis_check.h"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "base/elements.h"
#include "base/error.h"
#include "host/session.h"
#include "host/tensor_memory.h"

namespace vulkite::host {
namespace {

// Past the edge of a tile, and with sums of small integers that fp16 holds exactly.
constexpr int64_t kRows = 33;
constexpr int64_t kDepth = 64;
constexpr int64_t kColumns = 48;

// Protocol Buffers' wire format, with the field numbers of onnx.proto.
std::string varint(size_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}
std::string field(size_t number, size_t value) { return varint(number << 3U) + varint(value); }
std::string field(size_t number, const std::string& bytes) {
  return varint(number << 3U | 2U) + varint(bytes.size()) + bytes;
}

std::string matrix_info(const std::string& name, ElementType type, size_t rows, size_t columns) {
  const std::string shape = field(1, field(1, rows)) + field(1, field(1, columns));
  return field(1, name) + field(2, field(1, field(1, std::to_underlying(type)) + field(2, shape)));
}

// y = Relu(MatMul(a, b))
std::string make_model(ElementType type) {
  const std::string product = field(1, "a") + field(1, "b") + field(2, "p") + field(4, "MatMul");
  const std::string relu = field(1, "p") + field(2, "y") + field(4, "Relu");
  const std::string graph = field(1, product) + field(1, relu) + field(2, "check") +
                            field(11, matrix_info("a", type, kRows, kDepth)) +
                            field(11, matrix_info("b", type, kDepth, kColumns)) +
                            field(12, matrix_info("y", type, kRows, kColumns));
  constexpr size_t kIrVersion = 8;
  constexpr size_t kOpset = 17;
  return field(1, kIrVersion) + field(7, graph) + field(8, field(2, kOpset));
}

struct Matrix {
  Matrix(int64_t rows, int64_t columns) : shape{rows, columns}, elements(rows * columns) {
    std::minstd_rand generator(elements.size());
    std::uniform_int_distribution small(-3, 3);
    for (int64_t& element : elements) element = from_real(static_cast<float>(small(generator)));
  }

  float at(int64_t row, int64_t column) const { return to_real(elements[row * shape[1] + column]); }

  std::shared_ptr<Tensor> tensor(ElementType type) const {
    auto made = allocate_tensor({}, {type, shape});
    made->write(pack_elements(type, elements));
    return made;
  }

  std::array<int64_t, 2> shape;
  Elements elements;
};

void check_in(ElementType type, const ListedDevice& device) {
  const std::string model = make_model(type);
  const Session session({.bytes = std::as_bytes(std::span(model))},
                        {.device = device.id(), .strict = true});
  const Matrix a(kRows, kDepth);
  const Matrix b(kDepth, kColumns);
  const Outputs outputs = session.run({a.tensor(type), b.tensor(type)}, Outputs(1));
  std::vector<std::byte> bytes(kRows * kColumns * element_bytes(type));
  outputs.front()->read(bytes);
  const Elements y = unpack_elements(type, bytes);

  for (int64_t row = 0; row < kRows; ++row) {
    for (int64_t column = 0; column < kColumns; ++column) {
      float sum = 0;
      for (int64_t step = 0; step < kDepth; ++step) sum += a.at(row, step) * b.at(step, column);
      const float expected = std::max(sum, 0.0F);
      if (const float found = to_real(y[row * kColumns + column]); found != expected) {
        fail(ErrorCode::kInternal, "a {} matrix product has {} at [{}, {}]; expected {}",
             element_name(type), found, row, column, expected);
      }
    }
  }
}

}  // namespace

void check_computation(const ListedDevice& device) {
  if (device.facts().kind != VULKITE_DEVICE_NPU) check_in(ElementType::kFloat32, device);
  check_in(ElementType::kFloat16, device);
}

}  // namespace vulkite::host
