/* What the GPU's parts of the guest runtime share. Functions that return false have recorded why.
 */
#ifndef GRAUPEL_RUNTIME_GUEST_GPU_GPU_H
#define GRAUPEL_RUNTIME_GUEST_GPU_GPU_H

#include "runtime/guest/guest.h"

#pragma GCC visibility push(hidden)

#include "runtime/guest/gpu/driver.h"
#include "runtime/guest/gpu/kernel.h"

enum { DEVICE_ALIGNMENT = 256, CHUNK_LANES = 3 };

/* A stream, and the device memory that the work on it uses. */
typedef struct lane {
  void *stream;
  buffer word;       /* for failures */
  buffer arrays;     /* a chunk of the host's */
  buffer parameters; /* those that do not fit in a launch */
  buffer *slots;
} lane;

typedef enum run_kind {
  RUN_CHECK,    /* only the host code's own checks */
  RUN_REHEARSE, /* also allocates, and checks the launches */
  RUN_LAUNCH
} run_kind;

/* Outgrown memory, which queued work or a graph may still use. */
typedef struct retired {
  struct retired *next;
  void *data;
} retired;

/* A kept item in the memory of one place, which the contexts there share. */
typedef struct device_copy {
  struct device_copy *next;
  int64_t serial; /* of the item */
  graupel_place place;
  int32_t users;
  char *data;
} device_copy;

/* One context's use of a copy. */
typedef struct claim {
  struct claim *next;
  device_copy *copy;
  int32_t subject; /* or -1, once only a graph needs the copy */
  bool is_in_graph;
} claim;

typedef struct loaded_image {
  void *image; /* HIP reads it for as long as the module lives */
  void *module;
} loaded_image;

/* All that a context holds on one device. */
typedef struct attachment {
  const graupel_driver *driver;
  graupel_place place;
  loaded_image usual, fallback;
  void **functions;
  retired *outgrown;
  claim *claims;

  lane own;                 /* on the caller's stream */
  void *done;               /* an event, after the last launch */
  bool pending;             /* nobody has waited for that event */
  lane chunks[CHUNK_LANES]; /* on streams of their own */
  int64_t chunk_bytes;      /* at most, in each of them */
  graupel_value *values;    /* a chunk's arguments */

  /* These last for one run of the host code. */
  lane *lane;
  run_kind kind;
} attachment;

static inline int64_t align_for_device(int64_t bytes) {
  return (bytes + DEVICE_ALIGNMENT - 1) & -(int64_t)DEVICE_ALIGNMENT;
}

static inline bool is_same_place(const graupel_place *a, const graupel_place *b) {
  return a->identity == b->identity && a->device == b->device;
}

static inline bool is_on_device(int32_t index) {
  return parameter(index)->flags & GRAUPEL_ON_DEVICE;
}

static inline bool is_fallback(int32_t kernel) {
  return graupel_kernel_needs.gpu->fallback_images && graupel_kernel_needs.gpu->fallback == kernel;
}

/* Whether a call on device arrays may have this argument in host memory. */
static inline bool may_be_on_host(int32_t index) {
  return is_on_device(index) &&
         ((parameter(index)->flags & (GRAUPEL_FROM_INIT | GRAUPEL_MODULE_VARIABLE)) ||
          (parameter(index)->rank == 0 && parameter(index)->intent != GRAUPEL_IN));
}

/* Whether the argument has elements that the call has yet to check or to copy. */
static inline bool has_device_data(const graupel_context *context, int32_t index) {
  return is_on_device(index) && context->spans[index].begin != context->spans[index].end;
}

/* Whether a call on host arrays finds this argument on the device, and need not copy its chunks. */
static inline bool is_resident(int32_t index) {
  const graupel_cut *cuts = graupel_kernel_needs.gpu->cuts;
  return may_be_on_host(index) && parameter(index)->intent == GRAUPEL_IN &&
         (is_steady(index) || !cuts || cuts[index].role == GRAUPEL_WHOLE);
}

/* Whether the driver knows the address, as one that the device or the host can use as it is. */
static inline bool is_known_as(const graupel_driver *driver, int attribute, uintptr_t address) {
  return graupel_pointer_attribute(driver, attribute, address) == address;
}

/* While a graph is being captured, the driver forbids allocations unless it is told that they are
 * no part of the graph. Returns the mode to put back. */
static inline int set_capture_mode(const graupel_driver *driver, int mode) {
  driver->exchange_capture_mode(&mode);
  return mode;
}

/* The size of the failure word and all that follows it. */
static inline size_t report_bytes(void) {
  const graupel_gpu_code *code = graupel_kernel_needs.gpu;
  return (size_t)(1 + (2 * code->failure_values) + code->reply_values) * sizeof(uint64_t);
}

/* attachment.c. Finds the calling thread's device, and loads the kernels there. */
bool graupel_attach(graupel_context *context, const void *hint);
bool graupel_load_fallback(graupel_context *context);
/* Whether the driver's code is a success. `doing` completes "failed while". */
bool graupel_succeeded(graupel_context *context, int code, const char *doing);
bool graupel_ask_capturing(graupel_context *context, int *capturing);
/* Never waits for the device. Growing loses the contents. */
bool graupel_grow_on_device(graupel_context *context, buffer *memory, int64_t bytes);
bool graupel_prepare_word(graupel_context *context, lane *owner);
/* Frees the memory of the lanes for chunks, which must be idle. */
void graupel_empty_chunks(graupel_context *context);

/* copies.c. An int is the driver's code. */
bool graupel_check_first_stride(graupel_context *context, int32_t index);
/* Queues a copy between an array whose first stride is 1 and contiguous memory. */
int graupel_move_array(const graupel_driver *driver, int32_t index, graupel_value array,
                       char *contiguous, bool to_array, void *stream);
/* Work that must not follow the caller's stream, which may be busy or capturing, is queued on the
 * stream that the first of these gives. The second waits for it, unless `code` is an error. */
typedef struct aside {
  void *stream;
  int capture_mode;
} aside;
int graupel_begin_aside(const graupel_driver *driver, aside *work);
int graupel_end_aside(const graupel_driver *driver, aside work, int code);

/* resident.c. The first two bind the kept arguments, and the device's copies of module variables
 * and of initialisers' inputs. */
bool graupel_bind_for_host_arrays(graupel_context *context);
bool graupel_bind_for_device_arrays(graupel_context *context);
/* Copies the module variables in host memory that a call on device arrays writes. */
bool graupel_move_written(graupel_context *context, bool back);
void graupel_drop_claims(graupel_context *context, bool place_exists);

/* launch.c */
bool graupel_run_host_code(graupel_context *context, lane *on, run_kind kind,
                           const graupel_value *arguments);
void *graupel_device_scratch(graupel_worker *worker, int32_t slot, int64_t bytes);
/* Waits for the lane, and takes a kernel's failure, if there is one, out of its word. */
bool graupel_finish_lane(graupel_context *context, lane *on, failure *failed);

/* chunks.c */
void graupel_run_in_chunks(graupel_context *context);

/* offload.c. What only the generated Fortran module calls. */
int32_t graupel_gpu_offload(graupel_context *context, const graupel_value *arguments, int32_t count,
                            int32_t form);
void graupel_gpu_call_pure(const graupel_value *arguments, int32_t count, uint64_t signature,
                           int32_t *status);

/* entries.c. The functions of a graupel_gpu, and the GPU's forms of `call` and `reserve`. */
int32_t graupel_gpu_call(graupel_context *context, const graupel_value *arguments, int32_t count);
int32_t graupel_gpu_reserve(graupel_context *context, const graupel_value *arguments,
                            int32_t count);
int32_t graupel_gpu_set_stream(graupel_context *context, void *stream);
int32_t graupel_gpu_launch(graupel_context *context, const graupel_value *arguments, int32_t count);
int32_t graupel_gpu_wait(graupel_context *context);
int32_t graupel_gpu_call_host(graupel_context *context, const graupel_value *arguments,
                              int32_t count);
int32_t graupel_gpu_limit_memory(graupel_context *context, int64_t bytes);
int32_t graupel_gpu_occupancy(graupel_context *context, int32_t kernel, double *share);

#pragma GCC visibility pop

#endif
