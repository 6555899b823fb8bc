#include "cli/difference.h"

#include <gtest/gtest.h>

#include <cmath>

namespace vulkite::cli {
namespace {

Array floats(const std::vector<double>& values) {
  Array array = Array::zeros(ElementType::kFloat32, {std::ssize(values)});
  for (size_t index = 0; index < values.size(); ++index) array.set(index, values[index]);
  return array;
}

TEST(Difference, IsRelativeToTheGreatestMagnitude) {
  const Difference found = difference(floats({1, -8, 0}), floats({1.5, -8, -2}));
  EXPECT_EQ(found.max_absolute, 2);
  EXPECT_EQ(found.max_relative, 0.25);
  EXPECT_EQ(difference(floats({0}), floats({0})).max_relative, 0);
}

TEST(Difference, CountsSpecialValuesOnlyWhereTheyDiffer) {
  const Difference found = difference(floats({NAN, INFINITY, NAN, INFINITY, 1, 3}),
                                      floats({NAN, INFINITY, 1, -INFINITY, NAN, 4}));
  EXPECT_EQ(found.non_finite, 3);
  EXPECT_EQ(found.max_absolute, 1);
}

TEST(Difference, KeepsTheSignOfIntegers) {
  const Array minus_one{ElementType::kInt8, {1}, "\xFF"};
  const Array two{ElementType::kInt8, {1}, "\x02"};
  EXPECT_EQ(difference(minus_one, two).max_absolute, 3);
}

}  // namespace
}  // namespace vulkite::cli
