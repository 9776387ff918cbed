/* The calls that a GPU library exports. */
#include "runtime/guest/gpu/gpu.h"

static bool attach_near_arguments(graupel_context *context) {
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (has_device_data(context, index) && !may_be_on_host(index))
      return graupel_attach(context, context->arguments[index].data);
  return graupel_attach(context, NULL);
}

static bool reaches_all_memory(const attachment *device) {
  const graupel_driver *driver = device->driver;
  int all = 0;
  const int code = driver->device_attribute(&all, driver->reaches_all_memory, device->place.device);
  return graupel_clear_error(driver, code) == 0 && all;
}

static bool can_address(const attachment *device, span bytes) {
  if (is_known_as(device->driver, DRIVER_DEVICE_POINTER, bytes.begin))
    return is_known_as(device->driver, DRIVER_DEVICE_POINTER, bytes.end - 1);
  return reaches_all_memory(device);
}

/* With XNACK, HIP up to ROCm 5.6 describes any address that it has not allocated as part of one
 * device allocation of the largest size. It reports sizes in 32 bits. */
static bool is_device_only(const attachment *device, uintptr_t address) {
  const graupel_driver *driver = device->driver;
  return is_known_as(driver, DRIVER_DEVICE_POINTER, address) &&
         !is_known_as(driver, DRIVER_HOST_POINTER, address) &&
         !((uint32_t)graupel_pointer_attribute(driver, DRIVER_RANGE_SIZE, address) == UINT32_MAX &&
           reaches_all_memory(device));
}

static bool check_device_arrays(graupel_context *context) {
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index) {
    const graupel_parameter *dummy = parameter(index);
    const graupel_value *value = &context->arguments[index];
    if (!has_device_data(context, index))
      continue;
    if (!can_address(context->device, context->spans[index]))
      return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                            "the device cannot address all of argument '%s' at %p; pass device "
                            "memory, or call the entry for host arrays",
                            dummy->name, value->data);
    if (!graupel_check_first_stride(context, index))
      return false;
  }
  return true;
}

static bool check_host_arrays(graupel_context *context) {
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (has_device_data(context, index) &&
        is_device_only(context->device, context->spans[index].begin))
      return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                            "argument '%s' is device memory, but this entry takes host arrays",
                            parameter(index)->name);
  return true;
}

static bool check_may_block(graupel_context *context) {
  int capturing = 0;
  if (!graupel_ask_capturing(context, &capturing))
    return false;
  return !capturing || graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                                      "the stream is capturing a graph, and cannot be waited for; "
                                      "use the asynchronous launch");
}

static bool rehearse(graupel_context *context) {
  return check_device_arrays(context) &&
         graupel_run_host_code(context, &context->device->own, RUN_REHEARSE, context->arguments);
}

/* Launches that share scratch or a failure word must follow each other, on whatever streams. So
 * must those that use kept tables, which are freed after the last. */
static bool follow_last_launch(graupel_context *context) {
  const attachment *device = context->device;
  return !device->pending || (context->on_device.bytes == 0 && !device->claims) ||
         graupel_succeeded(context, device->driver->await_event(context->stream, device->done, 0),
                           "ordering the stream");
}

static void finish(graupel_context *context) {
  failure failed;
  if (graupel_finish_lane(context, &context->device->own, &failed) && failed.status != GRAUPEL_OK)
    graupel_report(context, failed);
}

static bool keeps_anything(void) {
  bool found = graupel_kernel_needs.set_up;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count && !found; ++index)
    found = may_be_on_host(index);
  return found;
}

static void bind(graupel_context *context) {
  if (keeps_anything() && attach_near_arguments(context))
    graupel_bind_for_device_arrays(context);
}

static bool attach_for_host_arrays(graupel_context *context) {
  return graupel_attach(context, NULL) && check_may_block(context) && check_host_arrays(context) &&
         graupel_succeeded(context, context->device->driver->finish_stream(context->stream),
                           "waiting for the stream");
}

static void bind_host(graupel_context *context) {
  if (keeps_anything() && attach_for_host_arrays(context))
    graupel_bind_for_host_arrays(context);
}

static void queue(graupel_context *context) {
  if (!graupel_move_written(context, false))
    return;
  graupel_run_host_code(context, &context->device->own, RUN_LAUNCH, context->arguments);
  graupel_move_written(context, true);
}

static void reserve(graupel_context *context) {
  if (attach_near_arguments(context))
    rehearse(context);
}

static void call(graupel_context *context) {
  if (!attach_near_arguments(context) || !check_may_block(context) || !rehearse(context) ||
      !follow_last_launch(context))
    return;
  queue(context);
  finish(context);
}

static void launch(graupel_context *context) {
  int capturing = 0;
  if (!attach_near_arguments(context) || !graupel_ask_capturing(context, &capturing) ||
      !rehearse(context) || (!capturing && !follow_last_launch(context)))
    return;
  attachment *device = context->device;
  queue(context);
  if (!capturing)
    device->pending = graupel_succeeded(
        context, device->driver->record_event(device->done, context->stream), "recording an event");
}

static void call_host(graupel_context *context) {
  if (attach_for_host_arrays(context))
    graupel_run_in_chunks(context);
}

int32_t graupel_gpu_reserve(graupel_context *context, const graupel_value *arguments,
                            int32_t count) {
  return graupel_enter(context, arguments, count, bind, reserve);
}

int32_t graupel_gpu_call(graupel_context *context, const graupel_value *arguments, int32_t count) {
  return graupel_enter(context, arguments, count, bind, call);
}

int32_t graupel_gpu_launch(graupel_context *context, const graupel_value *arguments,
                           int32_t count) {
  return graupel_enter(context, arguments, count, bind, launch);
}

int32_t graupel_gpu_call_host(graupel_context *context, const graupel_value *arguments,
                              int32_t count) {
  return graupel_enter(context, arguments, count, bind_host, call_host);
}

int32_t graupel_gpu_wait(graupel_context *context) {
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  if (graupel_attach(context, NULL) && check_may_block(context) && follow_last_launch(context))
    finish(context);
  return context->status;
}

int32_t graupel_gpu_set_stream(graupel_context *context, void *stream) {
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  context->stream = stream;
  return GRAUPEL_OK;
}

int32_t graupel_gpu_limit_memory(graupel_context *context, int64_t bytes) {
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  if (bytes < 0)
    graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "a limit on memory cannot be negative");
  else
    context->on_device.limit = bytes;
  return context->status;
}

int32_t graupel_gpu_occupancy(graupel_context *context, int32_t kernel, double *share) {
  const graupel_gpu *gpu = graupel_kernel_library.gpu;
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  if (kernel < 0 || kernel >= gpu->kernel_count)
    graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "there is no kernel %d", kernel);
  if (context->status != GRAUPEL_OK || !graupel_attach(context, NULL))
    return context->status;

  const attachment *device = context->device;
  const graupel_driver *driver = device->driver;
  const uint32_t *block = gpu->kernels[kernel].block;
  const int threads = (int)(block[0] * block[1] * block[2]);
  /* A fallback has one block, and is not loaded just for this. */
  int blocks = 1;
  int room = 0;
  int code = is_fallback(kernel)
                 ? 0
                 : driver->resident_blocks(&blocks, device->functions[kernel], threads, 0);
  if (code == 0)
    code =
        driver->device_attribute(&room, driver->threads_per_multiprocessor, device->place.device);
  if (graupel_succeeded(context, code, "finding the occupancy"))
    *share = (double)blocks * threads / room;
  return context->status;
}
