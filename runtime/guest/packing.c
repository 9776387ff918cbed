/* Passes an array whose strides the kernel cannot take through a contiguous copy.
 *
 * Only the elements that the kernel changed are copied back, because other threads of the host may
 * be working on other parts of the same array. So a written array has a second, pristine copy. */
#include "runtime/guest/guest.h"

static bool is_strided(const graupel_context *context, int32_t index, bool in_any_dimension) {
  const graupel_value *value = &context->arguments[index];
  const int32_t rank = parameter(index)->rank;
  if (context->spans[index].begin == context->spans[index].end)
    return false;
  int64_t contiguous = 1;
  for (int32_t d = 0; d < rank && (d == 0 || in_any_dimension); ++d) {
    if (value->extent[d] > 1 && value->stride[d] != contiguous)
      return true;
    contiguous *= value->extent[d];
  }
  return false;
}

static bool needs_copy(const graupel_context *context, int32_t index) {
  return is_strided(context, index, graupel_kernel_needs.contiguous);
}

static bool plan_copy(graupel_context *context, int32_t index) {
  const graupel_parameter *dummy = parameter(index);
  graupel_value *packed = &context->packed[index];
  int64_t elements = 1;
  bool overflow = false;
  for (int32_t d = 0; d < dummy->rank; ++d) {
    packed->stride[d] = elements;
    overflow |= __builtin_mul_overflow(elements, packed->extent[d], &elements);
  }
  int64_t bytes = element_bytes(dummy) * (dummy->intent == GRAUPEL_IN ? 1 : 2);
  overflow |= __builtin_mul_overflow(bytes, elements, &bytes);
  if (!graupel_grow(context->workers[0], &context->copies[index], overflow ? INT64_MAX : bytes))
    return false;
  packed->data = context->copies[index].data;
  return true;
}

const graupel_value *graupel_plan_packing(graupel_context *context) {
  const int32_t count = graupel_kernel_library.parameter_count;
  const graupel_value *result = context->arguments;
  for (int32_t index = 0; context->strided && index < count; ++index) {
    if (!needs_copy(context, index))
      continue;
    if (result != context->packed)
      __builtin_memcpy(context->packed, result, (size_t)count_with_kept() * sizeof *result);
    result = context->packed;
    if (!plan_copy(context, index))
      return NULL;
  }
  return result;
}

/* `bytes` is a constant wherever these two are inlined. */
__attribute__((always_inline)) static inline uint64_t bits(const char *element, int64_t bytes) {
  uint64_t result = 0;
  __builtin_memcpy(&result, element, (size_t)bytes);
  return result;
}

__attribute__((always_inline)) static inline void move_row(char *original, int64_t stride,
                                                           char *copy, const char *pristine,
                                                           int64_t count, int64_t bytes) {
  for (int64_t i = 0; i < count; ++i, original += stride * bytes, copy += bytes) {
    if (!pristine)
      __builtin_memcpy(copy, original, (size_t)bytes);
    else if (bits(copy, bytes) != bits(pristine + (i * bytes), bytes))
      __builtin_memcpy(original, copy, (size_t)bytes);
  }
}

static void move(const graupel_context *context, int32_t index, bool back) {
  const graupel_value *value = &context->arguments[index];
  const graupel_parameter *dummy = parameter(index);
  const int64_t bytes = element_bytes(dummy);
  int64_t rows = 1;
  for (int32_t d = 1; d < dummy->rank; ++d)
    rows *= value->extent[d];
  const int64_t row_bytes = value->extent[0] * bytes;
  char *start = context->packed[index].data;

  for (int64_t row = 0; row < rows; ++row) {
    char *original = value->data;
    int64_t rest = row;
    for (int32_t d = 1; d < dummy->rank; ++d) {
      original += rest % value->extent[d] * value->stride[d] * bytes;
      rest /= value->extent[d];
    }
    char *copy = start + (row * row_bytes);
    const char *pristine = back ? copy + (rows * row_bytes) : NULL;
    if (bytes == 8)
      move_row(original, value->stride[0], copy, pristine, value->extent[0], 8);
    else
      move_row(original, value->stride[0], copy, pristine, value->extent[0], 4);
  }
  if (!back && dummy->intent != GRAUPEL_IN)
    __builtin_memcpy(start + (rows * row_bytes), start, (size_t)(rows * row_bytes));
}

void graupel_pack(graupel_context *context) {
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (needs_copy(context, index))
      move(context, index, false);
}

void graupel_unpack(graupel_context *context) {
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    if (parameter(index)->intent != GRAUPEL_IN && needs_copy(context, index))
      move(context, index, true);
}

void *graupel_fetch_from_host(graupel_context *context, int32_t index) {
  if (!is_strided(context, index, true))
    return context->arguments[index].data;
  context->packed[index] = context->arguments[index];
  if (!plan_copy(context, index))
    return NULL;
  move(context, index, false);
  return context->packed[index].data;
}
