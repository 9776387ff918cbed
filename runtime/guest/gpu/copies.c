/* Copies arrays to and from a device. */
#include "runtime/guest/gpu/gpu.h"

bool graupel_check_first_stride(graupel_context *context, int32_t index) {
  const graupel_parameter *dummy = parameter(index);
  const graupel_value *value = &context->passed[index];
  return dummy->rank == 0 || value->extent[0] <= 1 || value->stride[0] == 1 ||
         graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                        "argument '%s' has stride %lld in its first dimension, where a GPU "
                        "needs 1; pass a contiguous copy",
                        dummy->name, (long long)value->stride[0]);
}

/* Joins the leading dimensions of a contiguous array, so that it needs few copies. Returns the rank
 * that is left. */
static int32_t lengthen_rows(graupel_value *part, int32_t rank) {
  for (; rank > 2 && part->stride[1] == part->extent[0]; --rank) {
    part->extent[0] *= part->extent[1];
    for (int32_t d = 1; d + 1 < rank; ++d) {
      part->extent[d] = part->extent[d + 1];
      part->stride[d] = part->stride[d + 1];
    }
  }
  return rank;
}

/* One copy for each plane of the first two dimensions. */
int graupel_move_array(const graupel_driver *driver, int32_t index, graupel_value array,
                       char *contiguous, bool to_array, void *stream) {
  const int32_t rank = lengthen_rows(&array, parameter(index)->rank);
  const int64_t bytes = element_bytes(parameter(index));
  const int64_t row_bytes = rank > 0 ? array.extent[0] * bytes : bytes;
  const int64_t rows = rank > 1 ? array.extent[1] : 1;
  int64_t planes = row_bytes > 0 && rows > 0;
  for (int32_t d = 2; d < rank; ++d)
    planes *= array.extent[d];

  int code = 0;
  for (int64_t plane = 0; plane < planes && code == 0; ++plane) {
    char *start = array.data;
    int64_t rest = plane;
    for (int32_t d = 2; d < rank; ++d) {
      start += rest % array.extent[d] * array.stride[d] * bytes;
      rest /= array.extent[d];
    }
    const graupel_rows spread = {start, rows > 1 ? array.stride[1] * bytes : row_bytes};
    const graupel_rows packed = {contiguous + (plane * rows * row_bytes), row_bytes};
    code = graupel_copy_rows(driver, to_array ? spread : packed, to_array ? packed : spread,
                             row_bytes, rows, stream);
  }
  return code;
}

int graupel_begin_aside(const graupel_driver *driver, aside *work) {
  *work = (aside){NULL, set_capture_mode(driver, DRIVER_RELAXED_CAPTURE)};
  return driver->create_stream(&work->stream, DRIVER_NON_BLOCKING);
}

int graupel_end_aside(const graupel_driver *driver, aside work, int code) {
  if (code == 0)
    code = driver->finish_stream(work.stream);
  if (work.stream)
    driver->destroy_stream(work.stream);
  set_capture_mode(driver, work.capture_mode);
  return code;
}
