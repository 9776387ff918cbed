/* Checks each argument by itself, and against what the kernel says that it will access. */
#include "runtime/guest/guest.h"

/* In elements. No address space holds more, and sums of a few such sizes do not overflow. */
static const int64_t LARGEST_REACH = INT64_C(1) << 54;

/* The lowest and the highest element's offset from the first. */
typedef struct reach {
  int64_t low, high;
} reach;

/* The usual case: the number of elements if they are contiguous, and otherwise 0. */
static int64_t count_contiguous(const graupel_value *value, int32_t rank) {
  int64_t elements = 1;
  for (int32_t d = 0; d < rank; ++d)
    if (value->extent[d] < 1 || (value->stride[d] != elements && value->extent[d] > 1) ||
        __builtin_mul_overflow(elements, value->extent[d], &elements))
      return 0;
  return elements <= LARGEST_REACH ? elements : 0;
}

/* Whether each stride clears all that the smaller ones reach, as in any section of an array. */
static bool is_nested(const graupel_value *value, int32_t rank) {
  for (int32_t d = 0; d < rank; ++d) {
    int64_t smaller = 0;
    for (int32_t other = 0; value->extent[d] > 1 && other < rank; ++other)
      if (other != d && value->extent[other] > 1 &&
          magnitude(value->stride[other]) <= magnitude(value->stride[d]))
        smaller += magnitude(value->stride[other]) * (value->extent[other] - 1);
    if (value->extent[d] > 1 && magnitude(value->stride[d]) <= smaller)
      return false;
  }
  return true;
}

/* An array with no elements gets a `high` of -1. */
static bool measure_strided(graupel_context *context, int32_t index, reach *result) {
  const graupel_parameter *dummy = parameter(index);
  const graupel_value *value = &context->arguments[index];
  for (int32_t d = 0; d < dummy->rank; ++d)
    if (value->extent[d] < 0)
      return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                            "argument '%s' has the negative extent %lld in dimension %d",
                            dummy->name, (long long)value->extent[d], d + 1);
  for (int32_t d = 0; d < dummy->rank; ++d)
    if (value->extent[d] == 0)
      return true;

  context->strided = true;
  *result = (reach){0, 0};
  for (int32_t d = 0; d < dummy->rank; ++d) {
    int64_t offset = 0;
    if (__builtin_mul_overflow(value->extent[d] - 1, value->stride[d], &offset) ||
        offset > LARGEST_REACH || offset < -LARGEST_REACH)
      return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                            "the extents and strides of argument '%s' reach outside all memory",
                            dummy->name);
    *(offset < 0 ? &result->low : &result->high) += offset;
  }
  if (dummy->intent != GRAUPEL_IN && !is_nested(value, dummy->rank))
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                          "argument '%s' is written, but its strides let its elements overlap",
                          dummy->name);
  return true;
}

static bool check_argument(graupel_context *context, int32_t index) {
  const graupel_parameter *dummy = parameter(index);
  const graupel_value *value = &context->arguments[index];
  reach elements = {0, count_contiguous(value, dummy->rank) - 1};
  if (elements.high < 0 && !measure_strided(context, index, &elements))
    return false;
  if (elements.high < 0) {
    context->spans[index] = (span){0, 0};
    return true;
  }

  const int64_t bytes = element_bytes(dummy);
  const uintptr_t address = (uintptr_t)value->data;
  if (!address)
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "argument '%s' is a null pointer",
                          dummy->name);
  if (address & (uintptr_t)(bytes - 1))
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "argument '%s' is not aligned to %d bytes",
                          dummy->name, (int)bytes);
  context->spans[index] = (span){address + (uintptr_t)(elements.low * bytes),
                                 address + (uintptr_t)((elements.high + 1) * bytes)};
  return true;
}

bool graupel_check_arguments(graupel_context *context, int32_t count) {
  const graupel_library *library = &graupel_kernel_library;
  if (count != library->parameter_count)
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "%s takes %d arguments, but was given %d",
                          library->entry, library->parameter_count, count);
  if (count > 0 && !context->arguments)
    return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT, "the list of arguments is a null pointer");
  context->strided = false;
  for (int32_t index = 0; index < count; ++index)
    if (!check_argument(context, index))
      return false;
  return true;
}

void graupel_rt_shape(graupel_worker *worker, int32_t argument, int32_t dimension, int64_t extent) {
  const int64_t actual = worker->context->arguments[argument].extent[dimension];
  const int64_t declared = extent > 0 ? extent : 0;
  if (worker->context->is_setting_up && argument >= graupel_kernel_library.parameter_count)
    worker->context->bound[argument].extent[dimension] = declared;
  else if (actual != declared)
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
