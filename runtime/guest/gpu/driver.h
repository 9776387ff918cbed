/* CUDA's driver and HIP's runtime behind one table, loaded when first needed. Libraries and
 * graupel-run both use it, so that neither needs a toolkit. Valid C and C++. */
#ifndef GRAUPEL_RUNTIME_GUEST_GPU_DRIVER_H
#define GRAUPEL_RUNTIME_GUEST_GPU_DRIVER_H

#include "runtime/graupel_abi.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The two vendors agree on these numbers. */
enum {
  DRIVER_OUT_OF_MEMORY = 2,
  DRIVER_NO_DEVICE = 100,
  DRIVER_FIRST_IMAGE_ERROR = 200,
  DRIVER_LAST_IMAGE_ERROR = 303
};
enum { DRIVER_DEVICE_POINTER = 3, DRIVER_HOST_POINTER = 4, DRIVER_RANGE_SIZE = 12 };
enum { DRIVER_NON_BLOCKING = 1, DRIVER_NO_TIMING = 2, DRIVER_RELAXED_CAPTURE = 2 };

/* Every function returns 0, or the vendor's error code. */
typedef struct graupel_driver {
  int32_t vendor;
  const char *name;
  char problem[256]; /* why there is no device to use, or "" */

  /* Numbers for device_attribute. */
  int reaches_all_memory, threads_per_multiprocessor;

  int (*device_name)(char *name, int size, int device);
  int (*device_attribute)(int *value, int attribute, int device);

  int (*load_module)(void **module, const void *image);
  int (*unload_module)(void *module);
  int (*find_function)(void **function, void *module, const char *name);
  int (*resident_blocks)(int *blocks, void *function, int threads, size_t shared_bytes);
  int (*launch)(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                void *stream, void **parameters, void **extra);

  int (*allocate)(void **memory, size_t bytes);
  int (*deallocate)(void *memory);
  int (*memory_left)(size_t *left, size_t *total);
  int (*fill)(void *memory, unsigned char byte, size_t bytes, void *stream);

  int (*create_stream)(void **stream, unsigned flags);
  int (*destroy_stream)(void *stream);
  int (*finish_stream)(void *stream);
  int (*await_event)(void *stream, void *event, unsigned flags);
  int (*is_capturing)(void *stream, int *capturing);
  int (*exchange_capture_mode)(int *mode);

  int (*create_event)(void **event, unsigned flags);
  int (*destroy_event)(void *event);
  int (*record_event)(void *event, void *stream);
  int (*finish_event)(void *event);
  int (*elapsed)(float *milliseconds, void *start, void *end);
} graupel_driver;

/* Where work goes: a CUDA context, or a HIP device. */
typedef struct graupel_place {
  void *context;
  unsigned long long identity; /* differs for a new context at an old one's address */
  int device;
} graupel_place;

/* Rows of bytes, `pitch` apart, in any memory. */
typedef struct graupel_rows {
  void *data;
  int64_t pitch;
} graupel_rows;

/* Never null. The functions can be used if `problem` is empty. */
const graupel_driver *graupel_open_driver(int32_t vendor);

const char *graupel_driver_error(const graupel_driver *driver, int code);

/* Returns `code`. From ROCm 7, HIP keeps a thread's last error until it is fetched, so this must
 * follow a call that fails, or the host's next check would take that error for its own. */
int graupel_clear_error(const graupel_driver *driver, int code);

/* 0 where the driver does not know the address, or has no such attribute for it. */
uintptr_t graupel_pointer_attribute(const graupel_driver *driver, int attribute, uintptr_t address);

/* Gives the calling thread the device `number`, counting round and round. */
int graupel_choose_device(const graupel_driver *driver, int number);

/* The calling thread's place. A thread without one is given the primary context of the device that
 * holds `hint`, or of the first, as CUDA's own runtime would do. */
int graupel_find_place(const graupel_driver *driver, const void *hint, graupel_place *place);

/* Goes to a place, if it still exists. Only after a success, graupel_leave_place must follow. */
bool graupel_visit_place(const graupel_driver *driver, const graupel_place *place, int *previous);
/* The same for a device. A CUDA context on that device is kept, or else its primary one is used. */
bool graupel_visit_device(const graupel_driver *driver, int device, int *previous);
void graupel_leave_place(const graupel_driver *driver, int previous);

/* Queues a copy of `count` rows. Pitches may be negative. */
int graupel_copy_rows(const graupel_driver *driver, graupel_rows to, graupel_rows from,
                      int64_t bytes, int64_t count, void *stream);

static inline int graupel_copy(const graupel_driver *driver, void *to, void *from, int64_t bytes,
                               void *stream) {
  const graupel_rows target = {to, bytes};
  const graupel_rows source = {from, bytes};
  return graupel_copy_rows(driver, target, source, bytes, 1, stream);
}

#ifdef __cplusplus
}
#endif

#endif
