// Usage: classify MODEL IMAGE. Prints the likeliest class and the device that found it.
#include <algorithm>
#include <iostream>
#include <print>
#include <vulkite/vulkite.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: classify MODEL IMAGE");
  const vulkite::Session session(argv[1]);
  const auto scores = session.run({session.read_image(argv[2])}).front().read<float>();
  const auto best = std::ranges::max_element(scores) - scores.begin();
  std::println("class {} on {}", best, session.device().name());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
