// An app's own library, which the app calls from C# and which calls vulkite.

#include <cstdio>
#include <vulkite/vulkite.hpp>

extern "C" int plugin_run(const char* model, float* values, int count,
                          void (*report)(const char* device, int nodes)) try {
  const vulkite::Session session(model, {.strict = true});
  const auto input = vulkite::Tensor::from<float>({values, values + count}, {count});
  session.run({input}).front().read(values, input.size_bytes());
  report(session.device().name().c_str(), static_cast<int>(session.claimed_node_count()));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
