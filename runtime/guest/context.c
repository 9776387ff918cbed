/* Contexts, and the scratch memory and the error that they own. */
#include "runtime/guest/guest.h"

bool graupel_refuse(graupel_context *context, int32_t status, const char *format, ...) {
  if (context->status != GRAUPEL_OK)
    return false;
  context->status = status;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(context->error, sizeof context->error, format, arguments);
  va_end(arguments);
  return false;
}

static void empty(buffer *memory) {
  free(memory->data);
  *memory = (buffer){0};
}

bool graupel_grow(graupel_worker *worker, buffer *memory, int64_t bytes) {
  if (memory->data && bytes <= memory->bytes)
    return true;
  empty(memory);
  /* Whole lines, so that no two threads share one. */
  const size_t size =
      bytes > 0 ? ((size_t)bytes + CACHE_LINE - 1) & -(size_t)CACHE_LINE : CACHE_LINE;
  void *data = NULL;
  if (posix_memalign(&data, CACHE_LINE, size) != 0) {
    worker->failed = (failure){.status = GRAUPEL_OUT_OF_MEMORY, .number = bytes};
    return false;
  }
  *memory = (buffer){data, (int64_t)size};
  return true;
}

void *graupel_rt_scratch(graupel_worker *worker, int32_t slot, int64_t bytes) {
  if (worker->context->device)
    return worker->context->on_device.scratch(worker, slot, bytes);
  return graupel_grow(worker, &worker->slots[slot], bytes) ? worker->slots[slot].data : NULL;
}

bool graupel_hire(graupel_context *context, int32_t workers) {
  const size_t bytes = sizeof(graupel_worker) + ((size_t)context->slot_count * sizeof(buffer));
  while (context->worker_count < workers) {
    void *list = realloc((void *)context->workers, (size_t)workers * sizeof(graupel_worker *));
    if (list)
      context->workers = (graupel_worker **)list;
    void *worker = NULL;
    if (!list || posix_memalign(&worker, _Alignof(graupel_worker), bytes) != 0)
      return graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for %d threads",
                            workers);
    __builtin_memset(worker, 0, bytes);
    context->workers[context->worker_count] = worker;
    context->workers[context->worker_count++]->context = context;
  }
  return true;
}

graupel_context *graupel_create_with_slots(int32_t slots) {
  const size_t count = (size_t)count_with_kept() + 1;
  const size_t each = (2 * sizeof(graupel_value)) + sizeof(kept *) + sizeof(int64_t) +
                      sizeof(span) + sizeof(buffer) + sizeof(int32_t);
  graupel_context *context = calloc(1, sizeof *context + (count * each));
  if (!context)
    return NULL;
  context->slot_count = slots;
  context->bound = (graupel_value *)(context + 1);
  context->held = (kept **)(context->bound + count);
  context->key = (int64_t *)(context->held + count);
  context->spans = (span *)(context->key + count);
  context->packed = (graupel_value *)(context->spans + count);
  context->copies = (buffer *)(context->packed + count);
  context->order = (int32_t *)(context->copies + count);
  for (size_t i = 0; i < count; ++i)
    context->order[i] = (int32_t)i;
  if (graupel_hire(context, 1))
    return context;
  graupel_guest_destroy(context);
  return NULL;
}

graupel_context *graupel_guest_create(void) {
  return graupel_create_with_slots(graupel_kernel_slots);
}

void graupel_guest_destroy(graupel_context *context) {
  if (!context)
    return;
  graupel_guest_release(context);
  for (int32_t w = 0; w < context->worker_count; ++w)
    free(context->workers[w]);
  free((void *)context->workers);
  free(context);
}

void graupel_guest_release(graupel_context *context) {
  context = context ? context : graupel_default_context();
  if (!context)
    return;
  if (context->device)
    context->on_device.release(context);
  for (int32_t w = 0; w < context->worker_count; ++w)
    for (int32_t slot = 0; slot < context->slot_count; ++slot)
      empty(&context->workers[w]->slots[slot]);
  for (int32_t i = 0; i < graupel_kernel_library.parameter_count; ++i)
    empty(&context->copies[i]);
  graupel_release_kept(context);
}

int64_t graupel_guest_scratch_bytes(const graupel_context *context) {
  context = context ? context : graupel_default_context();
  if (!context)
    return 0;
  int64_t bytes = context->on_device.bytes;
  for (int32_t w = 0; w < context->worker_count; ++w)
    for (int32_t slot = 0; slot < context->slot_count; ++slot)
      bytes += context->workers[w]->slots[slot].bytes;
  for (int32_t i = 0; i < graupel_kernel_library.parameter_count; ++i)
    bytes += context->copies[i].bytes;
  return bytes;
}

const char *graupel_guest_error(const graupel_context *context) {
  context = context ? context : graupel_default_context();
  if (!context)
    return "out of memory for this thread's context";
  return context->error;
}

/* A thread's default context is made when first used, and destroyed when the thread ends. */
static unsigned default_key;
static bool have_key;

static void destroy_default(void *context) { graupel_guest_destroy(context); }

static void create_key(void) { have_key = pthread_key_create(&default_key, destroy_default) == 0; }

/* Once the library is unloaded, a thread that ends must not call into it. */
__attribute__((destructor)) static void unload(void) {
  if (have_key) {
    /* A GPU's driver may have been shut down by now. */
    if (!graupel_kernel_needs.gpu)
      graupel_guest_destroy(pthread_getspecific(default_key));
    have_key = false;
    pthread_key_delete(default_key);
  }
  graupel_free_kept();
}

graupel_context *graupel_default_context(void) {
  static int once;
  pthread_once(&once, create_key);
  if (!have_key)
    return NULL;
  graupel_context *context = pthread_getspecific(default_key);
  if (context)
    return context;
  context = graupel_guest_create();
  if (pthread_setspecific(default_key, context) == 0)
    return context;
  graupel_guest_destroy(context);
  return NULL;
}
