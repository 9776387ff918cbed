/* Runs the set-up once for each set of values of its inputs, and hands its results to the entry. */
#include "runtime/guest/guest.h"

/* Enough for the widest vector, and for a GPU's copy of the results. */
enum { RESULT_ALIGNMENT = 256 };

static bool is_input(int32_t index) {
  return graupel_kernel_needs.uses[index] & GRAUPEL_USED_BY_SET_UP;
}

static bool is_array(int32_t index) {
  return parameter(index)->rank > 0 || (parameter(index)->flags & GRAUPEL_ON_DEVICE);
}

static size_t key_bytes(void) {
  return (size_t)graupel_kernel_library.parameter_count * sizeof(int64_t);
}

static bool has_key(const kept *item, const void *key) {
  return __builtin_memcmp(item->key, key, key_bytes()) == 0;
}

/* Moves an error of the set-up's context to the caller's. */
static bool has_succeeded(const graupel_context *inner, graupel_context *context) {
  if (inner->status != GRAUPEL_OK)
    return graupel_refuse(context, inner->status, "%s", inner->error);
  const failure *failed = &inner->workers[0]->failed;
  return failed->status == GRAUPEL_OK || graupel_report(context, *failed);
}

static int64_t room_for(graupel_value *result, int32_t index) {
  return (compact(result, index) + RESULT_ALIGNMENT - 1) & -(int64_t)RESULT_ALIGNMENT;
}

static kept *run_in(graupel_context *inner, graupel_context *context) {
  const int32_t count = graupel_kernel_library.parameter_count;
  graupel_value *arguments = inner->bound;
  inner->arguments = arguments;
  inner->is_setting_up = true;
  for (int32_t index = 0; index < count; ++index) {
    arguments[index] = context->passed[index];
    if (is_input(index) && is_array(index)) {
      arguments[index].data = context->held[index]->data;
      compact(&arguments[index], index);
    }
  }
  graupel_kernel_needs.set_up->plan(inner->workers[0], arguments);
  if (!has_succeeded(inner, context))
    return NULL;

  int64_t bytes = RESULT_ALIGNMENT;
  for (int32_t index = count; index < count_with_kept(); ++index)
    bytes += room_for(&arguments[index], index);
  kept *item = graupel_create_kept(context, graupel_kernel_needs.kept_count, count, bytes);
  if (!item)
    return NULL;
  __builtin_memcpy(item->key, context->key, key_bytes());
  char *next = item->data;
  for (int32_t index = count; index < count_with_kept(); ++index) {
    arguments[index].data = next;
    next += room_for(&arguments[index], index);
    item->values[index - count] = arguments[index];
  }
  graupel_kernel_needs.set_up->run(inner->workers[0], arguments);
  if (has_succeeded(inner, context))
    return item;
  free(item);
  return NULL;
}

/* A context of its own gives the set-up host memory for scratch, and frees that afterwards. */
static kept *run(graupel_context *context, const void *key) {
  (void)key;
  graupel_context *inner = graupel_create_with_slots(*graupel_kernel_needs.set_up->slots);
  if (!inner) {
    graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for the set-up");
    return NULL;
  }
  kept *item = run_in(inner, context);
  graupel_guest_destroy(inner);
  return item;
}

static bool fill_key(graupel_context *context, graupel_fetch *fetch) {
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index) {
    if (!is_input(index))
      continue;
    const void *data = context->passed[index].data;
    if (!is_array(index))
      context->key[index] =
          element_bytes(parameter(index)) == 8 ? *(const int64_t *)data : *(const int32_t *)data;
    else if (graupel_keep_array(context, index, fetch))
      context->key[index] = context->held[index]->serial;
    else
      return false;
  }
  return true;
}

bool graupel_bind_kept(graupel_context *context, graupel_fetch *fetch) {
  const int32_t count = graupel_kernel_library.parameter_count;
  for (int32_t index = 0; index < count; ++index)
    context->bound[index] = context->passed[index];
  context->arguments = context->bound;
  if (!graupel_kernel_needs.set_up)
    return true;
  const kept *results =
      fill_key(context, fetch) ? graupel_keep(context, count, context->key, has_key, run) : NULL;
  for (int32_t index = count; results && index < count_with_kept(); ++index)
    context->bound[index] = results->values[index - count];
  return results != NULL;
}
