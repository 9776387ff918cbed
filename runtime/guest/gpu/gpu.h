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

/* All that a context holds on one device. */
typedef struct attachment {
  const graupel_driver *driver;
  graupel_place place;
  void *image; /* HIP reads it for as long as the module lives */
  void *module;
  void **functions;
  retired *outgrown;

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

static inline bool is_on_device(int32_t index) {
  return parameter(index)->flags & GRAUPEL_ON_DEVICE;
}

/* The size of the failure word and all that follows it. */
static inline size_t report_bytes(void) {
  const graupel_gpu_code *code = graupel_kernel_needs.gpu;
  return (size_t)(1 + (2 * code->failure_values) + code->reply_values) * sizeof(uint64_t);
}

/* attachment.c. Finds the calling thread's device, and loads the kernels there. */
bool graupel_attach(graupel_context *context, const void *hint);
/* Whether the driver's code is a success. `doing` completes "failed while". */
bool graupel_succeeded(graupel_context *context, int code, const char *doing);
/* Never waits for the device. Growing loses the contents. */
bool graupel_grow_on_device(graupel_context *context, buffer *memory, int64_t bytes);
bool graupel_prepare_word(graupel_context *context, lane *owner);
/* Frees the memory of the lanes for chunks, which must be idle. */
void graupel_empty_chunks(graupel_context *context);

/* launch.c */
bool graupel_run_host_code(graupel_context *context, lane *on, run_kind kind,
                           const graupel_value *arguments);
void *graupel_device_scratch(graupel_worker *worker, int32_t slot, int64_t bytes);
/* Waits for the lane, and takes a kernel's failure, if there is one, out of its word. */
bool graupel_finish_lane(graupel_context *context, lane *on, failure *failed);

/* chunks.c */
void graupel_run_in_chunks(graupel_context *context);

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
