#include "cli/npy.h"

#include <gtest/gtest.h>

#include <sstream>

#include "base/error.h"

namespace vulkite::cli {
namespace {

Array parse(const std::string& file) {
  std::istringstream stream(file);
  return read_npy(stream);
}

std::string file_with(const std::string& header, const std::string& data) {
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(header.size()) + '\0' + header +
         data;
}

std::string file_of_shape(const std::string& shape) {
  return file_with("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}", "abcd");
}

TEST(Npy, ReadsHeadersOfOtherWriters) {
  const Array array =
      parse(file_with(R"({"shape":(2L,3L),"fortran_order":True,"descr":"|u1"})", "adbecf"));
  EXPECT_EQ(array.type, ElementType::kUint8);
  EXPECT_EQ(array.shape, (Shape{2, 3}));
  EXPECT_EQ(array.bytes, "abcdef");
}

TEST(Npy, RefusesEveryTruncationOfWhatItWrote) {
  std::ostringstream stream;
  write_npy(stream, {ElementType::kInt16, {3}, "aabbcc"});
  const std::string file = stream.str();
  EXPECT_EQ(parse(file).bytes, "aabbcc");
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_THROW(parse(file.substr(0, size)), Error) << size;
  }
}

TEST(Npy, RefusesImpossibleShapes) {
  EXPECT_EQ(parse(file_of_shape("(1,)")).shape, Shape{1});
  for (const char* shape : {"(-1,)", "(1.0,)", "(,)", "(1", "[1]", "(99999999999999999999,)",
                            "(4294967296, 4294967296)"}) {
    EXPECT_THROW(parse(file_of_shape(shape)), Error) << shape;
  }
}

}  // namespace
}  // namespace vulkite::cli
