/* The contract between a generated kernel and the guest runtime that is linked around it.
 * All of these symbols are internal to a library. */
#ifndef GRAUPEL_RUNTIME_GUEST_KERNEL_H
#define GRAUPEL_RUNTIME_GUEST_KERNEL_H

#include "runtime/graupel_abi.h"

/* One thread's share of a call. */
typedef struct graupel_worker graupel_worker;

/* Runs the work items begin..end-1 of a threaded map. */
typedef void graupel_task(graupel_worker *worker, const void *closure, int64_t begin, int64_t end);

/* One sdf.fail. Its values are the reply, and then the indices of the source's loops. */
typedef struct graupel_failure_site {
  const char *message;
  const char *place;          /* the file and line, or "" */
  const char *const *indices; /* their names */
  int32_t reply_count, index_count;
  int32_t column; /* which index is the column, where a call is cut into chunks; else -1 */
} graupel_failure_site;

/* A value is an integer, or the bits of a double. A baseline's reply may hold whole texts. */
enum { GRAUPEL_FAILURE_VALUES = 32, GRAUPEL_REPLY_VALUES = 256 };

/* ---- Generated for each kernel. ---- */

/* The number of scratch slots, which are numbered from 0. */
extern const int32_t graupel_kernel_slots;

/* Calls graupel_rt_shape, _expect and _reserve. Reads scalar arguments and extents only. */
void graupel_kernel_plan(graupel_worker *worker, const graupel_value *arguments);

/* Runs the kernel. Every array has stride 1 in its first dimension, and the floating-point
 * environment is set. */
void graupel_kernel_run(graupel_worker *worker, const graupel_value *arguments);

/* ---- Offered by the guest runtime. ---- */

/* Declares the extent that the source gives this dimension (from 0). A negative one counts as 0. */
void graupel_rt_shape(graupel_worker *worker, int32_t argument, int32_t dimension, int64_t extent);

/* Declares that subscripts first..last (from 1) of this dimension (from 0) may be accessed. */
void graupel_rt_expect(graupel_worker *worker, int32_t argument, int32_t dimension, int64_t first,
                       int64_t last);

/* Allocates a slot ahead of the run: for the calling thread, or for each thread of the team. */
void graupel_rt_reserve(graupel_worker *worker, int32_t slot, int64_t bytes, int32_t per_thread);

/* This worker's slot, 64-byte aligned and grown to `bytes` if need be. Out of memory, it records
 * the failure and returns null, and the caller must return. */
void *graupel_rt_scratch(graupel_worker *worker, int32_t slot, int64_t bytes);

/* Deals the items 0..count-1 to the threads on demand, at least `grain` at a time, and waits.
 * Returns non-zero if a task failed; the failure of the lowest item is kept. */
int32_t graupel_rt_parallel(graupel_worker *worker, graupel_task *task, const void *closure,
                            int64_t count, int64_t grain);

/* Records that the kernel failed, after which the caller must return. `iteration` is the index of
 * the outermost map around the failure, or INT64_MIN where there is none. */
void graupel_rt_fail(graupel_worker *worker, const graupel_failure_site *site, int64_t iteration,
                     const int64_t *values);

/* The same for a baseline, whose message is known only at run time. */
void graupel_rt_fail_with_text(graupel_worker *worker, const char *text, int32_t length);

/* Keeps fewer than GRAUPEL_REPLY_VALUES values for the generated Fortran module. */
void graupel_rt_reply(graupel_worker *worker, const int64_t *values, int32_t count);

/* In a profiling build, stands before (0) and after (1) each threaded map or launch. */
void graupel_rt_mark(graupel_worker *worker, int32_t kernel, int32_t ends);

#endif
