/* Checks each argument by itself, and against what the kernel says that it will access. */
#include "runtime/guest/guest.h"

/* No address space is larger, and sums of a few such sizes do not overflow. */
static const int64_t LARGEST_SPAN = INT64_C(1) << 57;

static bool check_argument(graupel_context *context, int32_t index) {
  const graupel_parameter *dummy = parameter(index);
  const graupel_value *value = &context->arguments[index];
  const int64_t bytes = element_bytes(dummy);
  const uintptr_t address = (uintptr_t)value->data;

  bool is_empty = false;
  bool too_large = false;
  int64_t below = 0;
  int64_t above = 0;
  for (int32_t d = 0; d < dummy->rank; ++d) {
    if (value->extent[d] < 0)
      return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                            "argument '%s' has the negative extent %lld in dimension %d",
                            dummy->name, (long long)value->extent[d], d + 1);
    is_empty |= value->extent[d] == 0;
    int64_t reach = 0;
    if (__builtin_mul_overflow(value->extent[d] - 1, value->stride[d], &reach) ||
        reach > LARGEST_SPAN / 8 || reach < -LARGEST_SPAN / 8)
      too_large = true;
    else if (reach < 0)
      below -= reach;
    else
      above += reach;
  }
  if (is_empty) {
    context->spans[index] = (span){0, 0};
    return true;
  }
  if (!address)
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "argument '%s' is a null pointer",
                          dummy->name);
  if (address & (uintptr_t)(bytes - 1))
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "argument '%s' is not aligned to %d bytes",
                          dummy->name, (int)bytes);
  const span whole = {address - (uintptr_t)(below * bytes),
                      address + (uintptr_t)((above + 1) * bytes)};
  if (too_large || whole.begin > address || whole.end < address)
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                          "the extents and strides of argument '%s' reach outside all memory",
                          dummy->name);
  context->spans[index] = whole;
  return true;
}

bool graupel_check_arguments(graupel_context *context, int32_t count) {
  const graupel_library *library = &graupel_kernel_library;
  if (count != library->parameter_count)
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "%s takes %d arguments, but was given %d",
                          library->entry, library->parameter_count, count);
  if (count > 0 && !context->arguments)
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "the list of arguments is a null pointer");
  for (int32_t index = 0; index < count; ++index)
    if (!check_argument(context, index))
      return false;
  return true;
}

void graupel_rt_shape(graupel_worker *worker, int32_t argument, int32_t dimension, int64_t extent) {
  const int64_t actual = worker->context->arguments[argument].extent[dimension];
  const int64_t declared = extent > 0 ? extent : 0;
  if (actual != declared)
    graupel_refuse(worker->context, GRAUPEL_BAD_ARGUMENT,
                   "argument '%s' has extent %lld in dimension %d, but is declared with %lld",
                   parameter(argument)->name, (long long)actual, dimension + 1,
                   (long long)declared);
}

void graupel_rt_expect(graupel_worker *worker, int32_t argument, int32_t dimension, int64_t first,
                       int64_t last) {
  const int64_t actual = worker->context->arguments[argument].extent[dimension];
  if (first <= last && (first < 1 || last > actual))
    graupel_refuse(worker->context, GRAUPEL_BAD_ARGUMENT,
                   "argument '%s' has extent %lld in dimension %d, but this call would access "
                   "%lld..%lld, counting from 1",
                   parameter(argument)->name, (long long)actual, dimension + 1, (long long)first,
                   (long long)last);
}
