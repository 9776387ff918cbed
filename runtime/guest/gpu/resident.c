/* Keeps on the device what a call does not bring there: the set-up's results, and the module
 * variables, written scalars and initialisers' inputs that lie in host memory. */
#include "runtime/guest/gpu/gpu.h"

/* Under the lock. */
static device_copy *copies;

static device_copy *upload(graupel_context *context, const kept *item) {
  const graupel_driver *driver = context->device->driver;
  device_copy *copy = calloc(1, sizeof *copy);
  if (!copy) {
    graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for what the library keeps");
    return NULL;
  }
  void *data = NULL;
  aside work;
  int code = graupel_begin_aside(driver, &work);
  if (code == 0)
    code = driver->allocate(&data, (size_t)item->bytes);
  if (code == 0)
    code = graupel_copy(driver, data, item->data, item->bytes, work.stream);
  if (code == 0)
    code = driver->finish_stream(work.stream);
  if (code != 0 && data)
    driver->deallocate(data);
  graupel_end_aside(driver, work, code);
  if (!graupel_succeeded(context, code, "copying the initialisers' tables to the device")) {
    free(copy);
    return NULL;
  }
  *copy = (device_copy){copies, item->serial, context->device->place, 0, data};
  return copies = copy;
}

/* The context's queued work must be done with the copy. */
static void drop(graupel_context *context, claim **link, bool place_exists) {
  claim *dropped = *link;
  device_copy *copy = dropped->copy;
  *link = dropped->next;
  free(dropped);
  graupel_lock();
  const bool was_last = --copy->users == 0;
  for (device_copy **other = &copies; was_last && *other; other = &(*other)->next)
    if (*other == copy) {
      *other = copy->next;
      break;
    }
  graupel_unlock();
  if (!was_last)
    return;
  if (place_exists) {
    const graupel_driver *driver = context->device->driver;
    const int mode = set_capture_mode(driver, DRIVER_RELAXED_CAPTURE);
    driver->deallocate(copy->data);
    set_capture_mode(driver, mode);
  }
  free(copy);
}

void graupel_drop_claims(graupel_context *context, bool place_exists) {
  while (context->device->claims)
    drop(context, &context->device->claims, place_exists);
}

/* A graph may run until the context is released, and nothing can be waited for in a capture. */
static bool replace(graupel_context *context, claim **link, bool capturing) {
  const attachment *device = context->device;
  if (capturing || (*link)->is_in_graph) {
    (*link)->subject = -1;
    return true;
  }
  if (device->pending) {
    const int mode = set_capture_mode(device->driver, DRIVER_RELAXED_CAPTURE);
    const int code = device->driver->finish_event(device->done);
    set_capture_mode(device->driver, mode);
    if (!graupel_succeeded(context, code, "waiting for the last launch"))
      return false;
  }
  drop(context, link, true);
  return true;
}

static claim *add_claim(graupel_context *context, const kept *item) {
  attachment *device = context->device;
  claim *added = calloc(1, sizeof *added);
  if (!added) {
    graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for a context");
    return NULL;
  }
  graupel_lock();
  device_copy *copy = copies;
  while (copy && (copy->serial != item->serial || !is_same_place(&copy->place, &device->place)))
    copy = copy->next;
  copy = copy ? copy : upload(context, item);
  if (copy)
    ++copy->users;
  graupel_unlock();
  if (!copy) {
    free(added);
    return NULL;
  }
  *added = (claim){device->claims, copy, item->subject, false};
  return device->claims = added;
}

/* The item's address on the device, or null. */
static char *find_on_device(graupel_context *context, const kept *item, bool capturing) {
  claim **link = &context->device->claims;
  while (*link && (*link)->subject != item->subject)
    link = &(*link)->next;
  claim *found = *link;
  if (!found || found->copy->serial != item->serial)
    found = !found || replace(context, link, capturing) ? add_claim(context, item) : NULL;
  if (!found)
    return NULL;
  found->is_in_graph |= capturing;
  return found->copy->data;
}

static bool bind_results(graupel_context *context, bool capturing) {
  const kept *results = context->held[graupel_kernel_library.parameter_count];
  char *start = NULL;
  for (int32_t index = graupel_kernel_library.parameter_count; index < count_with_kept(); ++index) {
    if (!is_on_device(index))
      continue;
    start = start ? start : find_on_device(context, results, capturing);
    if (!start)
      return false;
    context->bound[index].data = start + ((char *)context->bound[index].data - results->data);
  }
  return true;
}

/* Replaces a read-only array in host memory with the device's copy. */
static bool bind_array(graupel_context *context, int32_t index, bool capturing) {
  const int32_t uses = graupel_kernel_needs.uses[index];
  if (uses & GRAUPEL_USED_BY_ENTRY) {
    const kept *item = uses & GRAUPEL_USED_BY_SET_UP
                           ? context->held[index]
                           : graupel_keep_array(context, index, graupel_fetch_from_host);
    context->bound[index].data = item ? find_on_device(context, item, capturing) : NULL;
    if (!context->bound[index].data)
      return false;
  }
  compact(&context->bound[index], index);
  context->spans[index] = (span){0, 0};
  return true;
}

bool graupel_bind_for_host_arrays(graupel_context *context) {
  if (!graupel_bind_kept(context, graupel_fetch_from_host))
    return false;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (is_resident(index) && has_device_data(context, index) && !bind_array(context, index, false))
      return false;
  return bind_results(context, false);
}

static bool is_on_host(const graupel_context *context, int32_t index) {
  return may_be_on_host(index) && has_device_data(context, index) &&
         !is_known_as(context->device->driver, DRIVER_DEVICE_POINTER, context->spans[index].begin);
}

/* Queued work may still be writing an array on the device, so the copy follows the stream. */
static void *fetch_from_anywhere(graupel_context *context, int32_t index) {
  if (is_on_host(context, index))
    return graupel_fetch_from_host(context, index);
  const graupel_driver *driver = context->device->driver;
  graupel_value shape = context->passed[index];
  buffer *memory = &context->copies[index];
  int capturing = 0;
  if (!graupel_check_first_stride(context, index) || !graupel_ask_capturing(context, &capturing) ||
      !graupel_grow(context->workers[0], memory, compact(&shape, index)))
    return NULL;
  aside work = {context->stream, 0};
  int code = capturing ? graupel_begin_aside(driver, &work) : 0;
  if (code == 0)
    code =
        graupel_move_array(driver, index, context->passed[index], memory->data, false, work.stream);
  if (capturing)
    code = graupel_end_aside(driver, work, code);
  else if (code == 0)
    code = driver->finish_stream(work.stream);
  return graupel_succeeded(context, code, "reading an initialiser's input") ? memory->data : NULL;
}

/* Gives each written variable in host memory a place in the lane's buffer for arrays. */
static bool bind_written(graupel_context *context) {
  buffer *memory = &context->device->own.arrays;
  int64_t bytes = 0;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (is_on_host(context, index)) {
      if (!graupel_check_first_stride(context, index))
        return false;
      bytes += align_for_device(compact(&context->bound[index], index));
    }
  if (bytes == 0)
    return true;
  if (!graupel_grow_on_device(context, memory, bytes))
    return false;
  char *next = memory->data;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (is_on_host(context, index)) {
      context->bound[index].data = next;
      context->spans[index] = (span){0, 0};
      next += align_for_device(compact(&context->bound[index], index));
    }
  return true;
}

bool graupel_bind_for_device_arrays(graupel_context *context) {
  int capturing = 0;
  if (!graupel_ask_capturing(context, &capturing) ||
      !graupel_bind_kept(context, fetch_from_anywhere))
    return false;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (parameter(index)->intent == GRAUPEL_IN && is_on_host(context, index) &&
        !bind_array(context, index, capturing))
      return false;
  return bind_results(context, capturing) && bind_written(context);
}

bool graupel_move_written(graupel_context *context, bool back) {
  int code = 0;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count && code == 0; ++index)
    if (parameter(index)->intent != GRAUPEL_IN &&
        context->arguments[index].data != context->passed[index].data)
      code = graupel_move_array(context->device->driver, index, context->passed[index],
                                context->arguments[index].data, back, context->stream);
  return graupel_succeeded(context, code, "copying a scalar or a module variable");
}
