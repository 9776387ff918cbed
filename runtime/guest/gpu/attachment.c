/* Loads a context's kernels on a device, and keeps its memory there. */
#include "runtime/guest/gpu/gpu.h"

bool graupel_succeeded(graupel_context *context, int code, const char *doing) {
  if (code == 0)
    return true;
  const graupel_driver *driver = graupel_open_driver(graupel_kernel_library.gpu->vendor);
  graupel_clear_error(driver, code);
  return graupel_refuse(
      context, code == DRIVER_OUT_OF_MEMORY ? GRAUPEL_OUT_OF_MEMORY : GRAUPEL_DEVICE_FAILED,
      "%s failed while %s: %s (error %d)", driver->name, doing, graupel_driver_error(driver, code),
      code);
}

bool graupel_ask_capturing(graupel_context *context, int *capturing) {
  return graupel_succeeded(context,
                           context->device->driver->is_capturing(context->stream, capturing),
                           "examining the stream");
}

static void empty_on_device(graupel_context *context, buffer *memory) {
  if (memory->data)
    context->device->driver->deallocate(memory->data);
  context->on_device.bytes -= memory->bytes;
  *memory = (buffer){0};
}

static void empty_lane(graupel_context *context, lane *owner) {
  empty_on_device(context, &owner->word);
  empty_on_device(context, &owner->arrays);
  empty_on_device(context, &owner->parameters);
  for (int32_t slot = 0; slot < graupel_kernel_slots; ++slot)
    empty_on_device(context, &owner->slots[slot]);
}

void graupel_empty_chunks(graupel_context *context) {
  for (int32_t i = 0; i < CHUNK_LANES; ++i)
    empty_lane(context, &context->device->chunks[i]);
}

static void free_on_device(graupel_context *context) {
  attachment *device = context->device;
  const graupel_driver *driver = device->driver;
  const int mode = set_capture_mode(driver, DRIVER_RELAXED_CAPTURE);
  if (device->pending)
    driver->finish_event(device->done);
  empty_lane(context, &device->own);
  graupel_empty_chunks(context);
  graupel_drop_claims(context, true);
  for (const retired *old = device->outgrown; old; old = old->next)
    driver->deallocate(old->data);
  for (int32_t i = 0; i < CHUNK_LANES; ++i)
    if (device->chunks[i].stream)
      driver->destroy_stream(device->chunks[i].stream);
  if (device->done)
    driver->destroy_event(device->done);
  if (device->usual.module)
    driver->unload_module(device->usual.module);
  if (device->fallback.module)
    driver->unload_module(device->fallback.module);
  set_capture_mode(driver, mode);
}

/* A place that no longer exists has taken everything in it along. */
static void detach(graupel_context *context) {
  attachment *device = context->device;
  int previous = 0;
  if (graupel_visit_place(device->driver, &device->place, &previous)) {
    free_on_device(context);
    graupel_leave_place(device->driver, previous);
  }
  graupel_drop_claims(context, false);
  while (device->outgrown) {
    retired *old = device->outgrown;
    device->outgrown = old->next;
    free(old);
  }
  free(device->usual.image);
  free(device->fallback.image);
  free(device);
  context->device = NULL;
  context->on_device.bytes = 0;
}

/* The driver gets a copy on the heap. Given an address in a mapped file, HIP opens that file again,
 * and fails if it has been deleted or has a space in its path. */
static bool load_module(graupel_context *context, const graupel_image *images,
                        loaded_image *loaded) {
  const attachment *device = context->device;
  const graupel_driver *driver = device->driver;
  int code = 0;
  for (const graupel_image *image = images; image->begin; ++image) {
    const size_t bytes = (size_t)(image->end - image->begin);
    free(loaded->image);
    loaded->image = calloc(bytes + 1, 1);
    if (!loaded->image)
      return graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for the kernels");
    __builtin_memcpy(loaded->image, image->begin, bytes);
    void *module = NULL;
    code = graupel_clear_error(driver, driver->load_module(&module, loaded->image));
    if (code == 0)
      loaded->module = module;
    if (code < DRIVER_FIRST_IMAGE_ERROR || code > DRIVER_LAST_IMAGE_ERROR)
      break;
  }
  if (code < DRIVER_FIRST_IMAGE_ERROR || code > DRIVER_LAST_IMAGE_ERROR)
    return graupel_succeeded(context, code, "loading the kernels");
  char name[128] = "this device";
  driver->device_name(name, sizeof name, device->place.device);
  return graupel_refuse(context, GRAUPEL_WRONG_MACHINE,
                        "library %s was built for %s, which %s cannot run (%s); build it again "
                        "for this device",
                        graupel_kernel_library.name, graupel_kernel_library.target, name,
                        graupel_driver_error(driver, code));
}

static bool load_kernels(graupel_context *context) {
  attachment *device = context->device;
  const graupel_gpu *gpu = graupel_kernel_library.gpu;
  if (gpu->kernel_count > 0 &&
      !load_module(context, graupel_kernel_needs.gpu->images, &device->usual))
    return false;
  int code = device->driver->create_event(&device->done, DRIVER_NO_TIMING);
  for (int32_t i = 0; i < gpu->kernel_count && code == 0; ++i)
    if (!is_fallback(i))
      code = device->driver->find_function(&device->functions[i], device->usual.module,
                                           gpu->kernels[i].name);
  return graupel_succeeded(context, code, "loading the kernels");
}

bool graupel_load_fallback(graupel_context *context) {
  attachment *device = context->device;
  const graupel_gpu_code *code = graupel_kernel_needs.gpu;
  void **function = &device->functions[code->fallback];
  if (*function)
    return true;
  const graupel_driver *driver = device->driver;
  const char *name = graupel_kernel_library.gpu->kernels[code->fallback].name;
  const int mode = set_capture_mode(driver, DRIVER_RELAXED_CAPTURE);
  const bool loaded =
      (device->fallback.module || load_module(context, code->fallback_images, &device->fallback)) &&
      graupel_succeeded(context, driver->find_function(function, device->fallback.module, name),
                        "loading the kernels");
  set_capture_mode(driver, mode);
  return loaded;
}

static attachment *create_attachment(void) {
  const size_t parameters = (size_t)count_with_kept();
  const size_t slots = (size_t)graupel_kernel_slots;
  attachment *device =
      calloc(1, sizeof *device + (parameters * sizeof(graupel_value)) +
                    ((CHUNK_LANES + 1) * slots * sizeof(buffer)) +
                    ((size_t)graupel_kernel_library.gpu->kernel_count * sizeof(void *)));
  if (!device)
    return NULL;
  device->values = (graupel_value *)(device + 1);
  buffer *next = device->own.slots = (buffer *)(device->values + parameters);
  for (int32_t i = 0; i < CHUNK_LANES; ++i)
    device->chunks[i].slots = next += slots;
  device->functions = (void **)(next + slots);
  return device;
}

bool graupel_attach(graupel_context *context, const void *hint) {
  const graupel_driver *driver = graupel_open_driver(graupel_kernel_library.gpu->vendor);
  if (driver->problem[0])
    return graupel_refuse(context, GRAUPEL_WRONG_MACHINE, "%s", driver->problem);
  graupel_place place;
  if (!graupel_succeeded(context, graupel_find_place(driver, hint, &place), "finding the device"))
    return false;

  attachment *device = context->device;
  if (device && !is_same_place(&device->place, &place))
    detach(context);
  if (!context->device) {
    context->device = device = create_attachment();
    if (!device)
      return graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for a context");
    device->driver = driver;
    device->place = place;
    context->on_device.scratch = graupel_device_scratch;
    context->on_device.release = detach;
    const int mode = set_capture_mode(driver, DRIVER_RELAXED_CAPTURE);
    const bool loaded = load_kernels(context);
    set_capture_mode(driver, mode);
    if (!loaded) {
      detach(context);
      return false;
    }
  }
  context->device->own.stream = context->stream;
  return true;
}

static int allocate(graupel_context *context, buffer *memory, int64_t bytes) {
  device_memory *held = &context->on_device;
  if (held->limit > 0 && bytes > held->limit - held->bytes)
    return DRIVER_OUT_OF_MEMORY;
  const graupel_driver *driver = context->device->driver;
  const int mode = set_capture_mode(driver, DRIVER_RELAXED_CAPTURE);
  void *data = NULL;
  const int code = graupel_clear_error(driver, driver->allocate(&data, (size_t)bytes));
  set_capture_mode(driver, mode);
  if (code == 0) {
    *memory = (buffer){data, bytes};
    held->bytes += bytes;
  }
  return code;
}

static bool refuse_allocation(graupel_context *context, int64_t bytes) {
  size_t left = 0;
  size_t total = 0;
  context->device->driver->memory_left(&left, &total);
  const device_memory *held = &context->on_device;
  const bool limited = held->limit > 0 && bytes > held->limit - held->bytes;
  return graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY,
                        "too little device memory for %lld more bytes: this context holds %lld, "
                        "and %s %lld; release it, or pass fewer columns",
                        (long long)bytes, (long long)held->bytes,
                        limited ? "its limit is" : "the device has room for",
                        limited ? (long long)held->limit : (long long)left);
}

/* Freeing would wait for the device, so outgrown memory stays until the context is released.
 * Growing by half at least keeps all of that under twice the memory in use. */
bool graupel_grow_on_device(graupel_context *context, buffer *memory, int64_t bytes) {
  if (memory->data && bytes <= memory->bytes)
    return true;
  attachment *device = context->device;
  retired *old = memory->data ? calloc(1, sizeof *old) : NULL;
  if (memory->data && !old)
    return graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for a context");
  void *outgrown = memory->data;
  const int64_t ample = memory->bytes + (memory->bytes / 2);
  int code = ample > bytes ? allocate(context, memory, ample) : DRIVER_OUT_OF_MEMORY;
  if (code == DRIVER_OUT_OF_MEMORY)
    code = allocate(context, memory, bytes > 0 ? bytes : 1);
  if (code != 0) {
    free(old);
    return code == DRIVER_OUT_OF_MEMORY ? refuse_allocation(context, bytes)
                                        : graupel_succeeded(context, code, "allocating memory");
  }
  if (old) {
    *old = (retired){device->outgrown, outgrown};
    device->outgrown = old;
  }
  return true;
}

bool graupel_prepare_word(graupel_context *context, lane *owner) {
  if (owner->word.data)
    return true;
  if (!graupel_grow_on_device(context, &owner->word, (int64_t)report_bytes()))
    return false;
  const graupel_driver *driver = context->device->driver;
  aside work;
  int code = graupel_begin_aside(driver, &work);
  if (code == 0)
    code = driver->fill(owner->word.data, UINT8_MAX, report_bytes(), work.stream);
  code = graupel_end_aside(driver, work, code);
  if (code != 0) {
    const int mode = set_capture_mode(driver, DRIVER_RELAXED_CAPTURE);
    empty_on_device(context, &owner->word);
    set_capture_mode(driver, mode);
  }
  return graupel_succeeded(context, code, "preparing memory");
}
