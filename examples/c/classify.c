// Usage: classify MODEL IMAGE. Prints the likeliest class and the device that found it.
#include <stdio.h>
#include <stdlib.h>
#include <vulkite/vulkite.h>

static size_t likeliest(vulkite_tensor* output) {
  const float* scores = vulkite_tensor_data(output);
  size_t best = 0;
  for (size_t index = 1; index < vulkite_tensor_size_bytes(output) / sizeof *scores; ++index) {
    if (scores[index] > scores[best]) best = index;
  }
  return best;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: classify MODEL IMAGE\n", stderr);
    return EXIT_FAILURE;
  }
  vulkite_session* session = nullptr;
  vulkite_tensor* image = nullptr;
  vulkite_tensor* output = nullptr;
  vulkite_error* error = vulkite_session_open(argv[1], nullptr, &session);
  if (!error) error = vulkite_session_read_image(session, 0, argv[2], nullptr, &image);
  if (!error) error = vulkite_session_run(session, (const vulkite_tensor*[]){image}, 1, &output, 1);

  const bool has_scores = vulkite_tensor_type(output) == VULKITE_ELEMENT_FLOAT32;
  if (has_scores) {
    printf("class %zu on %s\n", likeliest(output),
           vulkite_device_name(vulkite_session_device(session)));
  } else {
    fprintf(stderr, "%s\n", error ? vulkite_error_message(error) : "the output is not float32");
  }
  vulkite_error_release(error);
  vulkite_tensor_release(output);
  vulkite_tensor_release(image);
  vulkite_session_release(session);
  if (!has_scores) return EXIT_FAILURE;
}
