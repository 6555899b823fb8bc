// Usage: overhead MODEL WARM_UP_SECONDS SECONDS FEWEST_RUNS SMALL_COUNT LARGE_COUNT
// MODEL negates floats. Each line of output is a case's name, then the seconds of each of its runs.

#define _POSIX_C_SOURCE 200809L  // NOLINT: for clock_gettime

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkite/vulkite.h>

typedef struct {
  double warm_up_seconds;
  double seconds;
  long fewest_runs;
} Stopwatch;

typedef struct {
  const vulkite_session* session;
  vulkite_tensor* input;
  vulkite_tensor* output;
} Work;

typedef vulkite_error* Action(Work* work);

static void require(bool holds, const char* otherwise) {
  if (holds) return;
  fprintf(stderr, "overhead: %s\n", otherwise);
  exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe): the program has one thread of its own
}

static void check(vulkite_error* error) { require(error == nullptr, vulkite_error_message(error)); }

static double now() {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + ((double)time.tv_nsec * 1e-9);
}

static vulkite_error* run(Work* work) {
  return vulkite_session_run(work->session, (const vulkite_tensor*[]){work->input}, 1,
                             &work->output, 1);
}

static vulkite_error* upload(Work* work) {
  return vulkite_tensor_write(work->output, vulkite_tensor_data(work->input),
                              vulkite_tensor_size_bytes(work->input));
}

static vulkite_error* download(Work* work) {
  return vulkite_tensor_read(work->input, vulkite_tensor_data(work->output),
                             vulkite_tensor_size_bytes(work->output));
}

// The output must then be the input times `sign`.
static void measure(const Stopwatch* watch, const char* name, Action* action, Work work,
                    float sign) {
  const size_t size_bytes = vulkite_tensor_size_bytes(work.input);
  const size_t count = size_bytes / sizeof(float);
  float* values = malloc(size_bytes);
  require(values != nullptr, "out of memory");
  for (size_t index = 0; index < count; ++index) values[index] = (float)(index + 1);
  check(vulkite_tensor_write(work.input, values, size_bytes));

  const double warm = now() + watch->warm_up_seconds;
  do check(action(&work));
  while (now() < warm);
  memset(values, 0, size_bytes);
  check(vulkite_tensor_write(work.output, values, size_bytes));

  printf("%s", name);
  const double end = now() + watch->seconds;
  for (long runs = 0; runs < watch->fewest_runs || now() < end; ++runs) {
    const double start = now();
    check(action(&work));
    printf(" %.9f", now() - start);
  }
  printf("\n");

  check(vulkite_tensor_read(work.output, values, size_bytes));
  for (size_t index = 0; index < count; ++index) {
    require(values[index] == sign * (float)(index + 1), "an output is wrong");
  }
  free(values);
  vulkite_tensor_release(work.input);
  vulkite_tensor_release(work.output);
}

static vulkite_tensor* ordinary(const vulkite_device* device, int64_t count) {
  vulkite_tensor* tensor = nullptr;
  check(vulkite_tensor_create(device, VULKITE_ELEMENT_FLOAT32, &count, 1, &tensor));
  return tensor;
}

static vulkite_tensor* pinned(const vulkite_device* device, int64_t count) {
  vulkite_tensor* tensor = nullptr;
  check(vulkite_tensor_create_pinned(device, VULKITE_ELEMENT_FLOAT32, &count, 1, &tensor));
  return tensor;
}

static vulkite_session* open_on_gpu(const char* model) {
  vulkite_session_options* options = nullptr;
  check(vulkite_session_options_create(&options));
  check(vulkite_session_options_set_strict(options, 1));
  vulkite_session* session = nullptr;
  check(vulkite_session_open(model, options, &session));
  vulkite_session_options_release(options);
  return session;
}

int main(int argc, char** argv) {
  require(argc == 7, "run it through ./dev overhead");
  const Stopwatch watch = {strtod(argv[2], nullptr), strtod(argv[3], nullptr),
                           strtol(argv[4], nullptr, 10)};
  const int64_t small = strtoll(argv[5], nullptr, 10);
  const int64_t large = strtoll(argv[6], nullptr, 10);
  vulkite_session* model = open_on_gpu(argv[1]);
  const vulkite_device* gpu = vulkite_session_device(model);
  const vulkite_device* host = nullptr;

  measure(&watch, "small", run, (Work){model, ordinary(gpu, small), ordinary(gpu, small)}, -1);
  measure(&watch, "device", run, (Work){model, ordinary(gpu, large), ordinary(gpu, large)}, -1);
  for (int pins = 0; pins < 2; ++pins) {
    auto make = pins ? pinned : ordinary;
    auto near = pins ? gpu : host;
    measure(&watch, pins ? "pinned_up" : "ordinary_up", upload,
            (Work){model, make(near, large), ordinary(gpu, large)}, 1);
    measure(&watch, pins ? "pinned_down" : "ordinary_down", download,
            (Work){model, ordinary(gpu, large), make(near, large)}, 1);
    measure(&watch, pins ? "pinned_run" : "ordinary_run", run,
            (Work){model, make(near, large), make(near, large)}, -1);
  }
  vulkite_session_release(model);
}
