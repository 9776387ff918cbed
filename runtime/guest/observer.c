/* Tells an observer when each kernel begins and ends. Only a profiling build links this. */
#include "runtime/guest/gpu/gpu.h"

static graupel_observer *observer;
static void *observer_data;

void graupel_guest_observe(graupel_observer *callback, void *data) {
  observer = callback;
  observer_data = data;
}

void graupel_rt_mark(graupel_worker *worker, int32_t kernel, int32_t ends) {
  const attachment *device = worker->context->device;
  if (observer && (!device || device->kind == RUN_LAUNCH))
    observer(observer_data, kernel, ends);
}
