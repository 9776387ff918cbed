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

bool graupel_finish_lane(graupel_context *context, lane *on, failure *failed) {
  const graupel_driver *driver = context->device->driver;
  uint64_t word = UINT64_MAX;
  int code = 0;
  if (on->word.data)
    code = graupel_copy(driver, &word, on->word.data, sizeof word, on->stream);
  if (code == 0)
    code = driver->finish_stream(on->stream);
  *failed = (failure){0};
  if (code == 0 && word != UINT64_MAX) {
    const int64_t iteration = (uint32_t)(word >> GRAUPEL_FAILURE_MESSAGE_BITS);
    const uint64_t message = word & ((1U << GRAUPEL_FAILURE_MESSAGE_BITS) - 1);
    *failed = (failure){GRAUPEL_KERNEL_FAILED, graupel_kernel_needs.gpu->failures[message],
                        iteration == 0 ? INT64_MIN : iteration + INT32_MIN};
    code = driver->fill(on->word.data, UINT8_MAX, sizeof word, on->stream);
    if (code == 0)
      code = driver->finish_stream(on->stream);
  }
  return graupel_succeeded(context, code, "waiting for the stream");
}
