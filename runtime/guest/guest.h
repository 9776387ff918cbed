/* What the parts of the guest runtime share. */
#ifndef GRAUPEL_RUNTIME_GUEST_GUEST_H
#define GRAUPEL_RUNTIME_GUEST_GUEST_H

#include "runtime/guest/system.h"

#pragma GCC visibility push(hidden)

#include "runtime/guest/description.h"
#include "runtime/guest/float_mode.h"
#include "runtime/guest/kernel.h"

#include <stdbool.h>

enum { CACHE_LINE = 64 };

typedef struct buffer {
  void *data;
  int64_t bytes;
} buffer;

typedef struct failure {
  int32_t status;                   /* GRAUPEL_OK where there is none */
  const graupel_failure_site *site; /* of a kernel's failure */
  int64_t number;                   /* its iteration, or the bytes that could not be allocated */
  int64_t values[GRAUPEL_FAILURE_VALUES];
} failure;

struct graupel_worker {
  /* This worker's share of a threaded map. Others take from it when theirs is done. */
  _Alignas(2 * CACHE_LINE) int64_t next;
  int64_t end;

  _Alignas(2 * CACHE_LINE) graupel_context *context;
  failure failed;
  failure lowest; /* of this worker's failures in a threaded map */
  int64_t lowest_item;
  buffer slots[];
};

/* The bytes from an argument's lowest address up to the end of its highest element. */
typedef struct span {
  uintptr_t begin, end;
} span;

/* How a context reaches its device memory, without linking the GPU's code into a CPU's library. */
typedef struct device_memory {
  void *(*scratch)(graupel_worker *worker, int32_t slot, int64_t bytes);
  void (*release)(graupel_context *context);
  int64_t bytes, limit;
} device_memory;

struct graupel_context {
  graupel_worker **workers; /* the first is the calling thread's */
  int32_t worker_count;

  struct attachment *device; /* null until a GPU is used */
  device_memory on_device;
  void *stream;

  /* These last for one call. */
  const graupel_value *arguments;
  int32_t status;
  int32_t team;  /* 0 until a threaded map asks */
  bool strided;  /* some array is not contiguous */
  bool may_fork; /* OpenMP has been found usable in this process */
  bool forked;   /* a threaded map is running */
  float_mode host_mode;

  /* These have one element for each parameter. */
  span *spans;
  graupel_value *packed;
  buffer *copies;
  int32_t *order; /* of the spans */

  char error[512];
  int64_t reply[GRAUPEL_REPLY_VALUES]; /* ends with a 0 */
};

static inline const graupel_parameter *parameter(int32_t index) {
  return &graupel_kernel_library.parameters[index];
}

static inline int64_t element_bytes(const graupel_parameter *dummy) {
  return dummy->type == GRAUPEL_F64 || dummy->type == GRAUPEL_I64 ? 8 : 4;
}

static inline int64_t magnitude(int64_t value) { return value < 0 ? -value : value; }

/* context.c. A null context stands for the calling thread's default one. */
graupel_context *graupel_guest_create(void);
void graupel_guest_destroy(graupel_context *context);
void graupel_guest_release(graupel_context *context);
int64_t graupel_guest_scratch_bytes(const graupel_context *context);
const char *graupel_guest_error(const graupel_context *context);
graupel_context *graupel_default_context(void);
/* Each of these three records why it returns false. Growing loses the contents. */
bool graupel_grow(graupel_worker *worker, buffer *memory, int64_t bytes);
bool graupel_hire(graupel_context *context, int32_t workers);
/* Keeps the first error of a call. Always returns false. */
bool graupel_refuse(graupel_context *context, int32_t status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* call.c. The first forgets the last error, and returns null when out of memory. */
graupel_context *graupel_begin(graupel_context *context);
/* Checks the processor and the arguments, plans the call, and then lets `act` make it. */
int32_t graupel_enter(graupel_context *context, const graupel_value *arguments, int32_t count,
                      void (*act)(graupel_context *));
bool graupel_report(graupel_context *context, failure failed);
/* Reports a kernel's failure in the chunk of columns first..last, which counted them from 1. */
bool graupel_report_in_columns(graupel_context *context, failure failed, int64_t first,
                               int64_t last);
int32_t graupel_guest_call(graupel_context *context, const graupel_value *arguments, int32_t count);
int32_t graupel_guest_reserve(graupel_context *context, const graupel_value *arguments,
                              int32_t count);
int32_t graupel_guest_match(graupel_context *context, uint64_t signature);

/* kept.c */
void graupel_guest_refresh(void);

/* module.c. What only the generated Fortran module calls. */
void graupel_guest_reply(graupel_context *context, int64_t *values);
void graupel_guest_call_pure(const graupel_value *arguments, int32_t count, uint64_t signature,
                             int32_t *status);
void graupel_guest_stop(const char *reason);

/* openmp.c. `host` is the floating-point mode that the call has replaced.
 * The first gives the size of a team: 1 inside a parallel region, or without a runtime. The others
 * may be called only after it gave more. */
int32_t graupel_openmp_threads(float_mode host);
/* False after a fork. */
bool graupel_openmp_is_usable(void);
void graupel_openmp_run(float_mode host, void (*body)(void *), void *data, int32_t threads);
int32_t graupel_openmp_thread(void);

/* observer.c */
void graupel_guest_observe(graupel_observer *callback, void *data);

/* processor.c */
bool graupel_check_processor(graupel_context *context);

/* arguments.c. Fills in the spans, and `strided`. */
bool graupel_check_arguments(graupel_context *context, int32_t count);

/* overlap.c */
bool graupel_check_overlap(graupel_context *context);

/* packing.c. Returns the arguments as the kernel needs them, or null when out of memory. */
const graupel_value *graupel_plan_packing(graupel_context *context);
void graupel_pack(graupel_context *context);
void graupel_unpack(graupel_context *context);

#pragma GCC visibility pop

#endif
