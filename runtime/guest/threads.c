/* Deals the items of a threaded map to OpenMP's threads. */
#include "runtime/guest/guest.h"

/* The number of threads for this call, each of which then has a worker. */
static int32_t team_size(graupel_context *context) {
  if (context->team > 0)
    return context->team;
  const int32_t team = graupel_openmp_threads(context->host_mode);
  context->team = team > 1 && graupel_hire(context, team) ? team : 1;
  context->may_fork = false;
  return context->team;
}

/* The answer costs a system call, so it is kept for the rest of the call. */
static bool can_fork(graupel_context *context) {
  if (!context->may_fork)
    context->may_fork = graupel_openmp_is_usable();
  return context->may_fork;
}

void graupel_rt_reserve(graupel_worker *worker, int32_t slot, int64_t bytes, int32_t per_thread) {
  graupel_context *context = worker->context;
  if (context->status != GRAUPEL_OK || worker->failed.status != GRAUPEL_OK)
    return;
  const int32_t workers = per_thread ? team_size(context) : 1;
  for (int32_t w = 0; w < workers; ++w)
    if (!graupel_grow(worker, &context->workers[w]->slots[slot], bytes))
      return;
}

typedef struct job {
  graupel_context *context;
  graupel_task *task;
  const void *closure;
  int64_t chunk;
  int64_t lowest_failure; /* later items need not run */
} job;

static void keep_failure(job *shared, graupel_worker *worker, int64_t item) {
  if (item < worker->lowest_item) {
    worker->lowest_item = item;
    worker->lowest = worker->failed;
  }
  worker->failed.status = GRAUPEL_OK;
  __atomic_fetch_min(&shared->lowest_failure, item, __ATOMIC_RELAXED);
}

static void drain(job *shared, graupel_worker *worker, graupel_worker *owner) {
  const int64_t end = owner->end;
  while (__atomic_load_n(&owner->next, __ATOMIC_RELAXED) < end) {
    const int64_t begin = __atomic_fetch_add(&owner->next, shared->chunk, __ATOMIC_RELAXED);
    if (begin >= end || begin > __atomic_load_n(&shared->lowest_failure, __ATOMIC_RELAXED))
      return;
    shared->task(worker, shared->closure, begin,
                 end - begin > shared->chunk ? begin + shared->chunk : end);
    if (worker->failed.status != GRAUPEL_OK)
      keep_failure(shared, worker, begin);
  }
}

/* A thread starts on its own contiguous share, which keeps the data in its cache and memory node
 * from one map to the next, and then helps with the others'. */
static void work(void *data) {
  job *shared = data;
  graupel_worker **workers = shared->context->workers;
  const int32_t team = shared->context->team;
  const int32_t self = graupel_openmp_thread();
  const float_mode saved = enter_float_mode(graupel_kernel_needs.flush_subnormals);
  for (int32_t w = self; w < self + team; ++w)
    drain(shared, workers[self], workers[w < team ? w : w - team]);
  leave_float_mode(saved);
}

/* Shares and chunks are whole multiples of the grain. Returns the chunk. */
static int64_t deal(graupel_context *context, int64_t count, int64_t grain) {
  enum { CHUNKS_PER_SHARE = 32 };
  const int64_t grains = ((count - 1) / grain) + 1;
  const int64_t each = grains / context->team;
  int64_t begin = 0;
  for (int32_t w = 0; w < context->team; ++w) {
    graupel_worker *worker = context->workers[w];
    const int64_t size = (each + (w < grains % context->team)) * grain;
    worker->next = begin;
    worker->end = begin = count - begin > size ? begin + size : count;
    worker->lowest_item = INT64_MAX;
  }
  return each > CHUNKS_PER_SHARE ? each / CHUNKS_PER_SHARE * grain : grain;
}

int32_t graupel_rt_parallel(graupel_worker *worker, graupel_task *task, const void *closure,
                            int64_t count, int64_t grain) {
  if (count <= 0)
    return GRAUPEL_OK;
  graupel_context *context = worker->context;
  if (context->forked || count <= grain || team_size(context) == 1 || !can_fork(context)) {
    task(worker, closure, 0, count);
    return worker->failed.status;
  }

  job shared = {context, task, closure, deal(context, count, grain), INT64_MAX};
  context->forked = true;
  graupel_openmp_run(context->host_mode, work, &shared, context->team);
  context->forked = false;

  if (shared.lowest_failure != INT64_MAX)
    for (int32_t w = 0; w < context->team; ++w)
      if (context->workers[w]->lowest_item == shared.lowest_failure)
        worker->failed = context->workers[w]->lowest;
  return worker->failed.status;
}
