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

/* What a library keeps from call to call, for all contexts: the contents of one array argument, or
 * the results of the set-up. All but `next` and `users` is fixed once it is listed. */
typedef struct kept {
  struct kept *next;
  int32_t users;   /* the contexts that hold it */
  int32_t subject; /* the argument's index, or the number of parameters for the set-up */
  int64_t serial;  /* that no other has had */
  char *data;      /* contiguous; in this allocation, or the host's own array */
  int64_t bytes;
  uint64_t epoch;         /* of an array that is known by its address; otherwise 0 */
  int64_t *key;           /* of the set-up: each input's bits, or its array's serial */
  graupel_value values[]; /* the argument as it was passed, or the kept arguments */
} kept;

struct graupel_context {
  graupel_worker **workers; /* the first is the calling thread's */
  int32_t worker_count;
  int32_t slot_count;
  bool is_setting_up;

  struct attachment *device; /* null until a GPU is used */
  device_memory on_device;
  void *stream;

  /* These last for one call. */
  const graupel_value *passed;    /* by the caller */
  const graupel_value *arguments; /* those, or `bound` */
  int32_t status;
  int32_t team;  /* 0 until a threaded map asks */
  bool strided;  /* some array is not contiguous */
  bool may_fork; /* OpenMP has been found usable in this process */
  bool forked;   /* a threaded map is running */
  float_mode host_mode;

  /* These have one element for each parameter and kept argument, and one more. */
  graupel_value *bound; /* the arguments, where the library supplies or replaces some */
  kept **held;          /* by subject */
  int64_t *key;         /* of this call's set-up */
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

static inline int32_t count_with_kept(void) {
  return graupel_kernel_library.parameter_count + graupel_kernel_needs.kept_count;
}

static inline bool is_steady(int32_t index) {
  return parameter(index)->flags & (GRAUPEL_FROM_INIT | GRAUPEL_STEADY);
}

static inline int64_t element_bytes(const graupel_parameter *dummy) {
  return dummy->type == GRAUPEL_F64 || dummy->type == GRAUPEL_I64 ? 8 : 4;
}

static inline int64_t magnitude(int64_t value) { return value < 0 ? -value : value; }

/* Makes the strides contiguous, and returns the size in bytes. One that no memory holds saturates
 * at a size that can still be added up. */
static inline int64_t compact(graupel_value *value, int32_t index) {
  const int64_t vast = INT64_C(1) << 48;
  int64_t elements = 1;
  for (int32_t d = 0; d < parameter(index)->rank; ++d) {
    value->stride[d] = elements;
    if (__builtin_mul_overflow(elements, value->extent[d], &elements) || elements > vast)
      elements = vast;
  }
  return elements * element_bytes(parameter(index));
}

/* context.c. A null context stands for the calling thread's default one. */
graupel_context *graupel_create_with_slots(int32_t slots);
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
/* Checks the processor and the arguments, lets `prepare` bind what is kept, plans the call, and
 * then lets `act` make it. */
int32_t graupel_enter(graupel_context *context, const graupel_value *arguments, int32_t count,
                      void (*prepare)(graupel_context *), void (*act)(graupel_context *));
bool graupel_report(graupel_context *context, failure failed);
/* Reports a kernel's failure in the chunk of columns first..last, which counted them from 1. */
bool graupel_report_in_columns(graupel_context *context, failure failed, int64_t first,
                               int64_t last);
int32_t graupel_guest_call(graupel_context *context, const graupel_value *arguments, int32_t count);
int32_t graupel_guest_reserve(graupel_context *context, const graupel_value *arguments,
                              int32_t count);
int32_t graupel_guest_match(graupel_context *context, uint64_t signature);

/* capture.c. Like graupel_guest_call, but records the call if the environment asks for that. */
int32_t graupel_capture_call(graupel_context *context, const graupel_value *arguments,
                             int32_t count);

/* kept.c */
void graupel_guest_refresh(void);
/* One lock covers all that contexts share. A call that changes nothing there does not take it. */
void graupel_lock(void);
bool graupel_try_lock(void);
void graupel_unlock(void);
/* Makes the context hold an item that `matches`, which `make` supplies if there is none. Both get
 * `wanted`. Returns null after recording why `make` did. */
kept *graupel_keep(graupel_context *context, int32_t subject, const void *wanted,
                   bool (*matches)(const kept *item, const void *wanted),
                   kept *(*make)(graupel_context *context, const void *wanted));
/* An item with room for `values`, `key_words` and `bytes`, all zero, or null after recording why.
 */
kept *graupel_create_kept(graupel_context *context, int32_t values, int32_t key_words,
                          int64_t bytes);
/* Returns an array argument's elements, contiguous and in host memory, or null after recording why.
 */
typedef void *graupel_fetch(graupel_context *context, int32_t index);
kept *graupel_keep_array(graupel_context *context, int32_t index, graupel_fetch *fetch);
void graupel_release_kept(graupel_context *context);
/* Frees all that no context holds. */
void graupel_free_kept(void);

/* set_up.c. Makes `bound` the call's arguments, with the set-up's results in host memory. */
bool graupel_bind_kept(graupel_context *context, graupel_fetch *fetch);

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
/* The number of the best build that this processor can run, or 0 if it can run none. */
int32_t graupel_choose_build(void);
bool graupel_check_processor(graupel_context *context);

/* arguments.c. Fills in the spans, and `strided`. */
bool graupel_check_arguments(graupel_context *context, int32_t count);

/* overlap.c */
bool graupel_check_overlap(graupel_context *context);

/* packing.c. Returns the arguments as the kernel needs them, or null when out of memory. */
const graupel_value *graupel_plan_packing(graupel_context *context);
void graupel_pack(graupel_context *context);
void graupel_unpack(graupel_context *context);
graupel_fetch graupel_fetch_from_host;

#pragma GCC visibility pop

#endif
