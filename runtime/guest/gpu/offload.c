/* Calls from a Fortran host that does not use OpenACC. Where OpenMP has mapped an array to its
 * default device, the host's copy may be stale, so the call takes the device's. This asks the
 * host's OpenMP runtime, because a directive in the module would make every host link one that can
 * offload. */
#include "runtime/guest/gpu/gpu.h"

/* As the generated module numbers them. */
enum { FORM_CALL = 1, FORM_LAUNCH = 2, FORM_RESERVE = 3 };

#pragma GCC visibility push(default)
__attribute__((weak)) int omp_get_num_devices(void);
__attribute__((weak)) int omp_get_default_device(void);
__attribute__((weak)) int omp_target_is_present(const void *address, int device);
__attribute__((weak)) void *omp_get_mapped_ptr(const void *address, int device);
__attribute__((weak)) void GOMP_target_data_ext(int device, size_t count, void **addresses,
                                                size_t *sizes, unsigned short *kinds);
__attribute__((weak)) void GOMP_target_end_data(void);
#pragma GCC visibility pop

/* Negative if OpenMP offloads to none. */
static int find_device(void) {
  if (!omp_get_num_devices || !omp_get_default_device || !omp_target_is_present)
    return -1;
  const int device = omp_get_default_device();
  return device < omp_get_num_devices() ? device : -1;
}

/* Null if the runtime cannot say. */
static void *find_copy(void *address, int device) {
  if (omp_get_mapped_ptr)
    return omp_get_mapped_ptr(address, device);
  if (!GOMP_target_data_ext || !GOMP_target_end_data)
    return NULL;
  /* Before GCC 13 there is only the call that `target data use_device_ptr` becomes. */
  unsigned short use_device_ptr = 14;
  size_t size = 0;
  GOMP_target_data_ext(device, 1, &address, &size, &use_device_ptr);
  GOMP_target_end_data();
  return address;
}

static bool is_mapped(const graupel_value *value, int32_t index, int device) {
  bool has_elements = parameter(index)->rank > 0 && value->data;
  for (int32_t d = 0; d < parameter(index)->rank; ++d)
    has_elements &= value->extent[d] > 0;
  return has_elements && is_on_device(index) && !may_be_on_host(index) &&
         omp_target_is_present(value->data, device);
}

/* Leaves `mapped` null if no array is. */
static bool map_arguments(graupel_context *context, const graupel_value *arguments, int32_t count,
                          graupel_value **mapped) {
  const int device = count == graupel_kernel_library.parameter_count ? find_device() : -1;
  for (int32_t index = 0; device >= 0 && index < count; ++index) {
    if (!is_mapped(&arguments[index], index, device))
      continue;
    if (!*mapped) {
      *mapped = calloc((size_t)count, sizeof *arguments);
      if (!*mapped)
        return graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory");
      __builtin_memcpy(*mapped, arguments, (size_t)count * sizeof *arguments);
    }
    (*mapped)[index].data = find_copy(arguments[index].data, device);
    if (!(*mapped)[index].data)
      return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                            "OpenMP has mapped argument '%s' to a device, but has no "
                            "omp_get_mapped_ptr; launch inside 'target data use_device_addr'",
                            parameter(index)->name);
  }
  return true;
}

int32_t graupel_gpu_offload(graupel_context *context, const graupel_value *arguments, int32_t count,
                            int32_t form) {
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  graupel_value *mapped = NULL;
  if (map_arguments(context, arguments, count, &mapped)) {
    const graupel_value *values = mapped ? mapped : arguments;
    if (form == FORM_LAUNCH)
      graupel_gpu_launch(context, values, count);
    else if (form == FORM_RESERVE)
      graupel_gpu_reserve(context, values, count);
    else if (mapped)
      graupel_gpu_call(context, values, count);
    else
      graupel_gpu_call_host(context, values, count);
  }
  free(mapped);
  return context->status;
}

void graupel_gpu_call_pure(const graupel_value *arguments, int32_t count, uint64_t signature,
                           int32_t *status) {
  *status = graupel_guest_match(NULL, signature);
  if (*status == GRAUPEL_OK)
    *status = graupel_gpu_offload(NULL, arguments, count, FORM_CALL);
}
