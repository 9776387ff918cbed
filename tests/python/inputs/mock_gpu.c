/* Stands for a GPU library. `record` gets which entry ran, and on which stream. With `wait`, the
 * call first sets record[0], and returns only when another thread has set record[1]. */
#include "runtime/graupel_abi.h"

#include <stddef.h>
#include <unistd.h>

static int64_t stream;

static int32_t set_stream(graupel_context *context, void *given) {
  stream = (int64_t)given;
  return GRAUPEL_OK;
}

static int32_t note(const graupel_value *arguments, int64_t entry) {
  volatile int64_t *record = arguments[2].data;
  record[0] = entry;
  if (!*(int32_t *)arguments[0].data) {
    record[1] = stream;
    return GRAUPEL_OK;
  }
  for (int naps = 0; naps < 30000 && !record[1]; ++naps)
    usleep(1000);
  return record[1] ? GRAUPEL_OK : GRAUPEL_KERNEL_FAILED;
}

static int32_t on_device(graupel_context *context, const graupel_value *arguments, int32_t count) {
  return note(arguments, 1);
}

static int32_t on_host(graupel_context *context, const graupel_value *arguments, int32_t count) {
  return note(arguments, 2);
}

static graupel_context *create(void) { return NULL; }
static void destroy(graupel_context *context) {}
static int64_t scratch_bytes(const graupel_context *context) { return 0; }
static const char *error(const graupel_context *context) { return "no other thread ran"; }

const graupel_library *mock_graupel_library(void) {
  static const graupel_parameter parameters[] = {
      {"wait", GRAUPEL_LOGICAL, GRAUPEL_IN, 0, 0},
      {"x", GRAUPEL_F64, GRAUPEL_IN, 1, GRAUPEL_ON_DEVICE},
      {"record", GRAUPEL_I64, GRAUPEL_OUT, 1, GRAUPEL_ON_DEVICE}};
  static const graupel_gpu gpu = {
      .vendor = GRAUPEL_CUDA, .set_stream = set_stream, .call_host = on_host};
  static const graupel_library library = {
      2, 3,      parameters, "mock",    "mock",    "generated", "cuda:sm_90",  "fast", "",  "", "0",
      0, create, destroy,    on_device, on_device, destroy,     scratch_bytes, error,  &gpu};
  return &library;
}
