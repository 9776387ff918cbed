/* Finds the host's OpenMP runtime. A second runtime would double the threads and ignore the host's
 * settings, so none is linked: it is looked up when first needed, through the GNU entry point that
 * libgomp, libomp and Intel's runtime all have. */
#include "runtime/guest/guest.h"

typedef void parallel_region(void (*body)(void *), void *data, unsigned threads, unsigned flags);
typedef int query(void);

/* A program that has linked its runtime statically exports only the functions that its libraries
 * name. These weak references name them, and are null where the program has none. */
#pragma GCC visibility push(default)
__attribute__((weak)) parallel_region GOMP_parallel;
__attribute__((weak)) query omp_get_level, omp_get_thread_num, omp_get_num_threads,
    omp_get_max_threads;
#pragma GCC visibility pop

typedef struct runtime {
  parallel_region *parallel;
  query *level, *thread, *threads;
  query *max_threads; /* a static link leaves it out unless the program needs it */
} runtime;

static runtime openmp;
/* The process that loaded this library, and the one in which the runtime's threads exist, or 0. */
static int loading_process, usable_process;

__attribute__((constructor)) static void note_process(void) { loading_process = getpid(); }

static bool adopt(runtime found) {
  if (!found.parallel || !found.level || !found.thread || !found.threads)
    return false;
  openmp = found;
  return true;
}

static bool bind_handle(void *handle) {
  return adopt((runtime){
      (parallel_region *)dlsym(handle, "GOMP_parallel"), (query *)dlsym(handle, "omp_get_level"),
      (query *)dlsym(handle, "omp_get_thread_num"), (query *)dlsym(handle, "omp_get_num_threads"),
      (query *)dlsym(handle, "omp_get_max_threads")});
}

static bool bind_file(const char *file, int flags) {
  void *handle = dlopen(file, RTLD_NOW | flags);
  return handle && bind_handle(handle);
}

/* The program's own runtime, or one that a plug-in has loaded. */
static bool bind_present_runtime(void) {
  static const char *const files[] = {"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"};
  bool found = adopt((runtime){GOMP_parallel, omp_get_level, omp_get_thread_num,
                               omp_get_num_threads, omp_get_max_threads}) ||
               bind_handle(NULL);
  for (size_t i = 0; i < sizeof files / sizeof *files && !found; ++i)
    found = bind_file(files[i], RTLD_NOLOAD);
  return found;
}

/* Whether this process is a fork that has not called exec. Linux's flag for that also shows a fork
 * from before this library was loaded. It is in the seventh field after the program's name. */
static bool is_fork(void) {
  enum { FLAGS_FIELD = 7, PF_FORKNOEXEC = 0x40 };
  if (getpid() != loading_process)
    return true;
  const int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  char text[256];
  const long length = read(file, text, sizeof text);
  close(file);
  long at = length;
  while (at > 0 && text[at - 1] != ')')
    --at;
  unsigned flags = 0;
  for (int field = 0; at < length && field <= FLAGS_FIELD; ++at) {
    if (text[at] == ' ')
      ++field;
    else if (field == FLAGS_FIELD)
      flags = (10 * flags) + (unsigned)(text[at] - '0');
  }
  return flags & PF_FORKNOEXEC;
}

/* A fork copies libgomp's pool of threads but not the threads, and libgomp would wait for them for
 * ever. Anybody may have filled that pool, so a fork uses only a runtime that it has loaded here.
 */
static void find_runtime(void) {
  if (bind_present_runtime())
    usable_process = is_fork() ? 0 : getpid();
  /* A runtime of another kind must not get a rival. */
  else if (!dlsym(NULL, "omp_get_level") && bind_file("libgomp.so.1", 0))
    usable_process = getpid();
}

static void count_threads(void *count) {
  if (openmp.thread() == 0)
    *(int32_t *)count = openmp.threads();
}

int32_t graupel_openmp_threads(float_mode host) {
  static int once;
  pthread_once(&once, find_runtime);
  if (!usable_process || openmp.level() != 0)
    return 1;
  if (openmp.max_threads)
    return openmp.max_threads();
  int32_t count = 1;
  if (graupel_openmp_is_usable())
    graupel_openmp_run(host, count_threads, &count, 0);
  return count;
}

bool graupel_openmp_is_usable(void) { return getpid() == usable_process; }

void graupel_openmp_run(float_mode host, void (*body)(void *), void *data, int32_t threads) {
  /* A new thread inherits its creator's mode, and would keep it for the host's own work. */
  leave_float_mode(host);
  openmp.parallel(body, data, (unsigned)threads, 0);
  enter_float_mode(graupel_kernel_needs.flush_subnormals);
}

int32_t graupel_openmp_thread(void) { return openmp.thread(); }
