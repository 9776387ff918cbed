/* Runs threaded maps on the host's OpenMP runtime. A second runtime would double the threads and
 * ignore the host's settings, so none is linked: it is looked up when first needed, through the GNU
 * entry point that libgomp, libomp and Intel's runtime all have. */
#include "runtime/guest/guest.h"

static struct {
  void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
  int (*max_threads)(void);
  int (*level)(void);
  int (*thread)(void);
  int process;
} openmp;

static bool bind_openmp(void *handle) {
  void *parallel = dlsym(handle, "GOMP_parallel");
  if (!parallel)
    return false;
  openmp.max_threads = (int (*)(void))dlsym(handle, "omp_get_max_threads");
  openmp.level = (int (*)(void))dlsym(handle, "omp_get_level");
  openmp.thread = (int (*)(void))dlsym(handle, "omp_get_thread_num");
  if (!openmp.max_threads || !openmp.level || !openmp.thread)
    return false;
  openmp.parallel = (void (*)(void (*)(void *), void *, unsigned, unsigned))parallel;
  return true;
}

static bool bind_file(const char *file, int flags) {
  void *handle = dlopen(file, RTLD_NOW | flags);
  return handle && bind_openmp(handle);
}

/* The program's own runtime, or one that a plug-in has loaded, or else libgomp. */
static void find_openmp(void) {
  static const char *const files[] = {"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"};
  openmp.process = getpid();
  if (bind_openmp(NULL))
    return;
  for (size_t i = 0; i < sizeof files / sizeof *files; ++i)
    if (bind_file(files[i], RTLD_NOLOAD))
      return;
  /* A runtime of another kind must not get a rival. */
  if (!dlsym(NULL, "omp_get_level"))
    bind_file(files[0], 0);
}

/* The number of threads for this call, each of which then has a worker. */
static int32_t team_size(graupel_context *context) {
  if (context->team > 0)
    return context->team;
  static int once;
  pthread_once(&once, find_openmp);
  const int32_t team = openmp.parallel && openmp.level() == 0 ? openmp.max_threads() : 1;
  context->team = team > 1 && graupel_hire(context, team) ? team : 1;
  context->same_process = false;
  return context->team;
}

/* After a fork, libgomp would wait for ever for threads that were not copied. */
static bool can_fork(graupel_context *context) {
  if (!context->same_process)
    context->same_process = getpid() == openmp.process;
  return context->same_process;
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
  const int32_t self = openmp.thread();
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
  /* A new thread inherits its creator's mode, and would keep it for the host's own work. */
  leave_float_mode(context->host_mode);
  openmp.parallel(work, &shared, (unsigned)context->team, 0);
  enter_float_mode(graupel_kernel_needs.flush_subnormals);
  context->forked = false;

  if (shared.lowest_failure != INT64_MAX)
    for (int32_t w = 0; w < context->team; ++w)
      if (context->workers[w]->lowest_item == shared.lowest_failure)
        worker->failed = context->workers[w]->lowest;
  return worker->failed.status;
}
