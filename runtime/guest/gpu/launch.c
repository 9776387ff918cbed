/* Runs the generated host code, and serves what it asks for. */
#include "runtime/guest/gpu/gpu.h"

/* What a run that only checks gets in place of memory. */
static uint64_t placeholder;

bool graupel_run_host_code(graupel_context *context, lane *on, run_kind kind,
                           const graupel_value *arguments) {
  graupel_worker *worker = context->workers[0];
  context->device->lane = on;
  context->device->kind = kind;
  graupel_kernel_run(worker, arguments);
  if (worker->failed.status != GRAUPEL_OK)
    graupel_report(context, worker->failed);
  worker->failed.status = GRAUPEL_OK;
  return context->status == GRAUPEL_OK;
}

void *graupel_device_scratch(graupel_worker *worker, int32_t slot, int64_t bytes) {
  const attachment *device = worker->context->device;
  if (device->kind == RUN_CHECK)
    return &placeholder;
  buffer *memory = &device->lane->slots[slot];
  return graupel_grow_on_device(worker->context, memory, bytes) ? memory->data : NULL;
}

uint64_t *graupel_rt_failure_word(graupel_worker *worker) {
  const attachment *device = worker->context->device;
  if (device->kind == RUN_CHECK)
    return &placeholder;
  return graupel_prepare_word(worker->context, device->lane) ? device->lane->word.data : NULL;
}

int32_t graupel_rt_launch(graupel_worker *worker, int32_t kernel, int64_t blocks_x,
                          int64_t blocks_y, int64_t blocks_z, void **parameters) {
  graupel_context *context = worker->context;
  const attachment *device = context->device;
  if (device->kind == RUN_CHECK || blocks_x <= 0 || blocks_y <= 0 || blocks_z <= 0)
    return GRAUPEL_OK;
  if (is_fallback(kernel) && !graupel_load_fallback(context))
    return context->status;
  const graupel_kernel *described = &graupel_kernel_library.gpu->kernels[kernel];
  const uint32_t *block = described->block;
  if (blocks_x > GRAUPEL_MOST_BLOCKS_X || blocks_y > GRAUPEL_MOST_BLOCKS_YZ ||
      blocks_z > GRAUPEL_MOST_BLOCKS_YZ ||
      (device->driver->vendor == GRAUPEL_HIP && blocks_x * block[0] > UINT32_MAX))
    graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                   "kernel %s would need %lld x %lld x %lld blocks, which is more than one launch "
                   "may have; pass smaller ranges",
                   described->name, (long long)blocks_x, (long long)blocks_y, (long long)blocks_z);
  else if (device->kind == RUN_LAUNCH)
    graupel_succeeded(context,
                      device->driver->launch(device->functions[kernel], (unsigned)blocks_x,
                                             (unsigned)blocks_y, (unsigned)blocks_z, block[0],
                                             block[1], block[2], 0, device->lane->stream,
                                             parameters, NULL),
                      "launching a kernel");
  return context->status;
}

uint64_t *graupel_rt_send_parameters(graupel_worker *worker, int32_t writer, uint64_t *words,
                                     int64_t batches) {
  const attachment *device = worker->context->device;
  if (device->kind == RUN_CHECK)
    return &placeholder;
  buffer *memory = &device->lane->parameters;
  if (!graupel_grow_on_device(worker->context, memory,
                              batches * GRAUPEL_BATCH_WORDS * (int64_t)sizeof *words))
    return NULL;
  for (int64_t first = 0; first < batches * GRAUPEL_BATCH_WORDS; first += GRAUPEL_BATCH_WORDS) {
    uint64_t *target = (uint64_t *)memory->data + first;
    void *parameters[GRAUPEL_MOST_PARAMETERS] = {(void *)&target};
    for (int32_t i = 0; i < GRAUPEL_BATCH_WORDS; ++i)
      parameters[1 + i] = &words[first + i];
    if (graupel_rt_launch(worker, writer, 1, 1, 1, parameters) != GRAUPEL_OK)
      return NULL;
  }
  return memory->data;
}

static int64_t join_halves(const uint64_t *halves) {
  return (int64_t)((halves[1] << 32) | (uint32_t)halves[0]);
}

bool graupel_finish_lane(graupel_context *context, lane *on, failure *failed) {
  const graupel_driver *driver = context->device->driver;
  const graupel_gpu_code *gpu = graupel_kernel_needs.gpu;
  uint64_t words[3 + (3 * GRAUPEL_FAILURE_VALUES)];
  int code = 0;
  if (on->word.data)
    code = graupel_copy(driver, words, on->word.data, report_bytes(), on->stream);
  if (code == 0)
    code = driver->finish_stream(on->stream);
  failed->status = GRAUPEL_OK;
  if (code == 0 && on->word.data && words[0] != UINT64_MAX) {
    failed->status = GRAUPEL_KERNEL_FAILED;
    failed->site = gpu->failures[words[0] & ((1U << GRAUPEL_FAILURE_MESSAGE_BITS) - 1)];
    failed->number = join_halves(&words[1]);
    for (int32_t i = 1; i < gpu->failure_values; ++i)
      failed->values[i - 1] = join_halves(&words[1 + (2 * i)]);
    code = driver->fill(on->word.data, UINT8_MAX, report_bytes(), on->stream);
    if (code == 0)
      code = driver->finish_stream(on->stream);
  } else if (code == 0 && on->word.data && gpu->reply_values > 0 && context->status == GRAUPEL_OK) {
    /* A lane that has only been rehearsed has no reply. */
    const uint64_t *reply = &words[1 + (2 * gpu->failure_values)];
    if (reply[0] != UINT64_MAX && context->reply[0] == 0)
      graupel_rt_reply(context->workers[0], (const int64_t *)reply, gpu->reply_values);
  }
  return graupel_succeeded(context, code, "waiting for the stream");
}
