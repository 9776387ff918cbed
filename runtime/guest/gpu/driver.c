/* All that differs between CUDA and HIP. */
#include "runtime/guest/system.h"

#pragma GCC visibility push(hidden)
#include "runtime/guest/gpu/driver.h"
#pragma GCC visibility pop

enum { CUDA_UNIFIED_MEMORY = 4, HIP_ANY_DIRECTION = 4, CUDA_POINTER_DEVICE = 9 };

/* One half of a CUDA_MEMCPY2D. */
typedef struct cuda_rows {
  size_t x, y;
  int memory_type;
  void *host, *device, *array;
  size_t pitch;
} cuda_rows;

typedef struct cuda_copy {
  cuda_rows from, to;
  size_t bytes, count;
} cuda_copy;

typedef struct vendor_calls {
  graupel_driver common;
  int devices;
  int (*initialise)(unsigned flags);
  int (*device_count)(int *count);
  int (*current_device)(int *device);

  int (*cuda_error)(int code, const char **text);
  int (*cuda_pointer)(void *value, int attribute, uintptr_t address);
  int (*cuda_copy)(void *to, const void *from, size_t bytes, void *stream);
  int (*cuda_copy_rows)(const cuda_copy *copy, void *stream);
  int (*get_context)(void **context);
  int (*set_context)(void *context);
  int (*push_context)(void *context);
  int (*pop_context)(void **context);
  int (*primary_context)(void **context, int device);
  int (*context_identity)(void *context, unsigned long long *identity);

  const char *(*hip_error)(int code);
  int (*take_last_error)(void);
  int (*hip_pointer)(unsigned count, int *attributes, void **values, uintptr_t address);
  int (*hip_copy)(void *to, const void *from, size_t bytes, int direction, void *stream);
  int (*hip_copy_rows)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                       size_t count, int direction, void *stream);
  int (*set_device)(int device);
} vendor_calls;

static vendor_calls vendors[] = {
    {.common = {.vendor = GRAUPEL_CUDA,
                .name = "CUDA",
                .reaches_all_memory = 88,
                .threads_per_multiprocessor = 39}},
    {.common = {.vendor = GRAUPEL_HIP,
                .name = "HIP",
                .reaches_all_memory = 65,
                .threads_per_multiprocessor = 57}},
};

#define AT(member) offsetof(vendor_calls, member)

static const struct {
  size_t offset;
  const char *names[2]; /* by vendor */
} symbols[] = {
    {AT(initialise), {"cuInit", "hipInit"}},
    {AT(device_count), {"cuDeviceGetCount", "hipGetDeviceCount"}},
    {AT(current_device), {"cuCtxGetDevice", "hipGetDevice"}},
    {AT(common.device_name), {"cuDeviceGetName", "hipDeviceGetName"}},
    {AT(common.device_attribute), {"cuDeviceGetAttribute", "hipDeviceGetAttribute"}},
    {AT(common.load_module), {"cuModuleLoadData", "hipModuleLoadData"}},
    {AT(common.unload_module), {"cuModuleUnload", "hipModuleUnload"}},
    {AT(common.find_function), {"cuModuleGetFunction", "hipModuleGetFunction"}},
    {AT(common.resident_blocks),
     {"cuOccupancyMaxActiveBlocksPerMultiprocessor",
      "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"}},
    {AT(common.launch), {"cuLaunchKernel", "hipModuleLaunchKernel"}},
    {AT(common.allocate), {"cuMemAlloc_v2", "hipMalloc"}},
    {AT(common.deallocate), {"cuMemFree_v2", "hipFree"}},
    {AT(common.memory_left), {"cuMemGetInfo_v2", "hipMemGetInfo"}},
    {AT(common.fill), {"cuMemsetD8Async", "hipMemsetD8Async"}},
    {AT(common.create_stream), {"cuStreamCreate", "hipStreamCreateWithFlags"}},
    {AT(common.destroy_stream), {"cuStreamDestroy_v2", "hipStreamDestroy"}},
    {AT(common.finish_stream), {"cuStreamSynchronize", "hipStreamSynchronize"}},
    {AT(common.await_event), {"cuStreamWaitEvent", "hipStreamWaitEvent"}},
    {AT(common.is_capturing), {"cuStreamIsCapturing", "hipStreamIsCapturing"}},
    {AT(common.exchange_capture_mode),
     {"cuThreadExchangeStreamCaptureMode", "hipThreadExchangeStreamCaptureMode"}},
    {AT(common.create_event), {"cuEventCreate", "hipEventCreateWithFlags"}},
    {AT(common.destroy_event), {"cuEventDestroy_v2", "hipEventDestroy"}},
    {AT(common.record_event), {"cuEventRecord", "hipEventRecord"}},
    {AT(common.finish_event), {"cuEventSynchronize", "hipEventSynchronize"}},
    {AT(common.elapsed), {"cuEventElapsedTime", "hipEventElapsedTime"}},
    {AT(cuda_error), {"cuGetErrorString", NULL}},
    {AT(cuda_pointer), {"cuPointerGetAttribute", NULL}},
    {AT(cuda_copy), {"cuMemcpyAsync", NULL}},
    {AT(cuda_copy_rows), {"cuMemcpy2DAsync_v2", NULL}},
    {AT(get_context), {"cuCtxGetCurrent", NULL}},
    {AT(set_context), {"cuCtxSetCurrent", NULL}},
    {AT(push_context), {"cuCtxPushCurrent_v2", NULL}},
    {AT(pop_context), {"cuCtxPopCurrent_v2", NULL}},
    {AT(primary_context), {"cuDevicePrimaryCtxRetain", NULL}},
    {AT(context_identity), {"cuCtxGetId", NULL}},
    {AT(hip_error), {NULL, "hipGetErrorString"}},
    {AT(take_last_error), {NULL, "hipGetLastError"}},
    {AT(hip_pointer), {NULL, "hipDrvPointerGetAttributes"}},
    {AT(hip_copy), {NULL, "hipMemcpyAsync"}},
    {AT(hip_copy_rows), {NULL, "hipMemcpy2DAsync"}},
    {AT(set_device), {NULL, "hipSetDevice"}},
};

__attribute__((format(printf, 2, 3))) static void give_up(graupel_driver *driver,
                                                          const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(driver->problem, sizeof driver->problem, format, arguments);
  va_end(arguments);
}

/* One that the program has loaded comes first: streams of one runtime mean nothing to another. */
static void *open_any(const char *const *files) {
  for (int flags = RTLD_NOLOAD; flags >= 0; flags -= RTLD_NOLOAD)
    for (const char *const *file = files; *file; ++file) {
      void *handle = dlopen(*file, RTLD_NOW | flags);
      if (handle)
        return handle;
    }
  return NULL;
}

static void load(vendor_calls *calls, const char *const *files, const char *product) {
  graupel_driver *driver = &calls->common;
  void *handle = open_any(files);
  if (!handle) {
    give_up(driver, "no %s driver: %s cannot be loaded; install %s, or use a library for a CPU",
            driver->name, files[0], product);
    return;
  }
  for (size_t i = 0; i < sizeof symbols / sizeof *symbols; ++i) {
    const char *name = symbols[i].names[driver->vendor];
    void *function = name ? dlsym(handle, name) : NULL;
    if (name && !function) {
      give_up(driver, "the %s driver is too old: it lacks %s; install %s", driver->name, name,
              product);
      return;
    }
    __builtin_memcpy((char *)calls + symbols[i].offset, (const void *)&function, sizeof function);
  }
  int code = calls->initialise(0);
  if (code == 0)
    code = calls->device_count(&calls->devices);
  graupel_clear_error(driver, code);
  if (calls->devices == 0)
    give_up(driver, "no %s device can be used (%s); check that this job has a GPU, and %s",
            driver->name, graupel_driver_error(driver, code ? code : DRIVER_NO_DEVICE),
            driver->vendor == GRAUPEL_CUDA ? "CUDA_VISIBLE_DEVICES" : "HIP_VISIBLE_DEVICES");
}

static void load_cuda(void) {
  static const char *const files[] = {"libcuda.so.1", NULL};
  load(&vendors[GRAUPEL_CUDA], files, "NVIDIA's driver for CUDA 12 or later");
}

static void load_hip(void) {
  static const char *const files[] = {"libamdhip64.so",
                                      "libamdhip64.so.7",
                                      "libamdhip64.so.6",
                                      "libamdhip64.so.5",
                                      "/opt/rocm/lib/libamdhip64.so",
                                      NULL};
  load(&vendors[GRAUPEL_HIP], files, "ROCm's HIP runtime");
}

const graupel_driver *graupel_open_driver(int32_t vendor) {
  static int once[2];
  const bool hip = vendor == GRAUPEL_HIP;
  pthread_once(&once[hip], hip ? load_hip : load_cuda);
  return &vendors[hip].common;
}

const char *graupel_driver_error(const graupel_driver *driver, int code) {
  const vendor_calls *calls = &vendors[driver->vendor];
  const char *text = NULL;
  if (driver->vendor == GRAUPEL_HIP)
    text = calls->hip_error(code);
  else
    calls->cuda_error(code, &text);
  return text ? text : "unknown error";
}

int graupel_clear_error(const graupel_driver *driver, int code) {
  if (code != 0 && driver->vendor == GRAUPEL_HIP)
    vendors[GRAUPEL_HIP].take_last_error();
  return code;
}

/* HIP's call for several attributes succeeds on any address, so it leaves alone an error that the
 * host has yet to fetch. A shorter attribute fills the low bytes. */
uintptr_t graupel_pointer_attribute(const graupel_driver *driver, int attribute,
                                    uintptr_t address) {
  const vendor_calls *calls = &vendors[driver->vendor];
  uintptr_t value = 0;
  void *place = &value;
  const int code = driver->vendor == GRAUPEL_HIP
                       ? calls->hip_pointer(1, &attribute, &place, address)
                       : calls->cuda_pointer(place, attribute, address);
  return graupel_clear_error(driver, code) == 0 ? value : 0;
}

int graupel_choose_device(const graupel_driver *driver, int number) {
  const vendor_calls *calls = &vendors[driver->vendor];
  if (driver->vendor == GRAUPEL_HIP)
    return calls->set_device(number % calls->devices);
  void *context = NULL;
  const int code = calls->primary_context(&context, number % calls->devices);
  return code ? code : calls->set_context(context);
}

int graupel_find_place(const graupel_driver *driver, const void *hint, graupel_place *place) {
  const vendor_calls *calls = &vendors[driver->vendor];
  *place = (graupel_place){0};
  if (driver->vendor == GRAUPEL_HIP)
    return calls->current_device(&place->device);
  int code = calls->get_context(&place->context);
  if (code == 0 && !place->context) {
    const int holder =
        hint ? (int)graupel_pointer_attribute(driver, CUDA_POINTER_DEVICE, (uintptr_t)hint) : 0;
    code = graupel_choose_device(driver, holder > 0 ? holder : 0);
    if (code == 0)
      code = calls->get_context(&place->context);
  }
  if (code == 0)
    code = calls->context_identity(place->context, &place->identity);
  return code ? code : calls->current_device(&place->device);
}

bool graupel_visit_place(const graupel_driver *driver, const graupel_place *place, int *previous) {
  const vendor_calls *calls = &vendors[driver->vendor];
  if (driver->vendor == GRAUPEL_HIP)
    return graupel_visit_device(driver, place->device, previous);
  unsigned long long identity = 0;
  return calls->context_identity(place->context, &identity) == 0 && identity == place->identity &&
         calls->push_context(place->context) == 0;
}

bool graupel_visit_device(const graupel_driver *driver, int device, int *previous) {
  const vendor_calls *calls = &vendors[driver->vendor];
  const int code = graupel_clear_error(driver, calls->current_device(previous));
  if (driver->vendor == GRAUPEL_HIP)
    return code == 0 && graupel_clear_error(driver, calls->set_device(device)) == 0;
  void *context = NULL;
  const bool is_there = code == 0 && *previous == device;
  return (is_there ? calls->get_context(&context) : calls->primary_context(&context, device)) ==
             0 &&
         calls->push_context(context) == 0;
}

void graupel_leave_place(const graupel_driver *driver, int previous) {
  void *popped = NULL;
  if (driver->vendor == GRAUPEL_HIP)
    vendors[GRAUPEL_HIP].set_device(previous);
  else
    vendors[GRAUPEL_CUDA].pop_context(&popped);
}

static int copy_at_once(const vendor_calls *calls, graupel_rows to, graupel_rows from, size_t bytes,
                        size_t count, void *stream) {
  if (calls->common.vendor == GRAUPEL_HIP)
    return calls->hip_copy_rows(to.data, (size_t)to.pitch, from.data, (size_t)from.pitch, bytes,
                                count, HIP_ANY_DIRECTION, stream);
  const cuda_copy copy = {
      {.memory_type = CUDA_UNIFIED_MEMORY, .device = from.data, .pitch = (size_t)from.pitch},
      {.memory_type = CUDA_UNIFIED_MEMORY, .device = to.data, .pitch = (size_t)to.pitch},
      bytes,
      count};
  return calls->cuda_copy_rows(&copy, stream);
}

int graupel_copy_rows(const graupel_driver *driver, graupel_rows to, graupel_rows from,
                      int64_t bytes, int64_t count, void *stream) {
  const vendor_calls *calls = &vendors[driver->vendor];
  if (bytes <= 0 || count <= 0)
    return 0;
  if (to.pitch == bytes && from.pitch == bytes) {
    bytes *= count;
    count = 1;
  }
  if (count > 1 && to.pitch >= bytes && from.pitch >= bytes && to.pitch <= INT32_MAX &&
      from.pitch <= INT32_MAX)
    return copy_at_once(calls, to, from, (size_t)bytes, (size_t)count, stream);
  int code = 0;
  for (int64_t row = 0; row < count && code == 0; ++row) {
    char *target = (char *)to.data + (row * to.pitch);
    const char *source = (char *)from.data + (row * from.pitch);
    code = driver->vendor == GRAUPEL_HIP
               ? calls->hip_copy(target, source, (size_t)bytes, HIP_ANY_DIRECTION, stream)
               : calls->cuda_copy(target, source, (size_t)bytes, stream);
  }
  return code;
}
