/* Records calls in a file for each process. Whatever goes wrong, the model runs on: the file keeps
 * its complete calls, and one warning says why there are no more. */
#include "runtime/graupel_capture.h"
#include "runtime/guest/guest.h"

enum { STANDARD_ERROR = 2, WORD = sizeof(int64_t) };
static const int64_t DEFAULT_LIMIT = INT64_C(256) << 20;

/* The arguments before a call, and then the written ones after it, each with its extents. */
typedef struct snapshot {
  int64_t bytes, used;
  char data[];
} snapshot;

static int once;
static const char *folder, *chosen_calls;
static int64_t limit, calls;
static bool is_active;

/* The lock covers these. */
static int file = -1, owner;
static int64_t length;
static snapshot *previous;

static void stop(const char *reason, const char *detail) {
  if (__atomic_exchange_n(&is_active, false, __ATOMIC_RELAXED))
    (void)dprintf(STANDARD_ERROR, "%s: warning: no further calls are captured in %s: %s%s\n",
                  graupel_kernel_library.entry, folder, reason, detail);
}

/* Negative if there is none. */
static int64_t take_number(const char **text) {
  char *end = NULL;
  if (**text < '0' || **text > '9')
    return -1;
  const int64_t number = strtoll(*text, &end, 10);
  *text = end;
  return number;
}

/* Whether a list such as "1,40-80" holds the number, or -1 if it is no such list. */
static int is_listed(const char *list, int64_t number) {
  int found = 0;
  do {
    const int64_t first = take_number(&list);
    int64_t last = first;
    if (*list == '-') {
      ++list;
      last = take_number(&list);
    }
    if (first < 1 || last < first || (*list && *list != ','))
      return -1;
    found |= first <= number && number <= last;
  } while (*list++);
  return found;
}

/* Such as "500M". Negative if it is no size. */
static int64_t parse_size(const char *text) {
  int64_t bytes = take_number(&text);
  const int shift = *text == 'K' ? 10 : *text == 'M' ? 20 : *text == 'G' ? 30 : 0;
  if (text[shift > 0] || __builtin_mul_overflow(bytes, INT64_C(1) << shift, &bytes))
    return -1;
  return bytes;
}

static const char *get_setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static void read_settings(void) {
  folder = get_setting("GRAUPEL_CAPTURE");
  chosen_calls = get_setting("GRAUPEL_CAPTURE_CALLS");
  const char *size = get_setting("GRAUPEL_CAPTURE_LIMIT");
  is_active = folder;
  limit = size ? parse_size(size) : DEFAULT_LIMIT;
  if (limit < 0)
    stop("GRAUPEL_CAPTURE_LIMIT must be a size such as 500M, not ", size);
  if (chosen_calls && is_listed(chosen_calls, 0) < 0)
    stop("GRAUPEL_CAPTURE_CALLS must be a list such as 1,40-80, not ", chosen_calls);
  /* A write beyond this limit would end the process. */
  unsigned long allowed[2];
  if (limit >= 0 && getrlimit(RLIMIT_FSIZE, allowed) == 0 && allowed[0] < (unsigned long)limit)
    limit = (int64_t)allowed[0];
}

static void stop_at_limit(void) {
  stop("the size limit is reached; raise GRAUPEL_CAPTURE_LIMIT, or choose GRAUPEL_CAPTURE_CALLS",
       "");
}

static int64_t count_bytes(graupel_value value, int32_t index) {
  return (parameter(index)->rank * (int64_t)WORD) + compact(&value, index);
}

static void append(snapshot *target, const void *data, int64_t bytes) {
  __builtin_memcpy(target->data + target->used, data, (size_t)bytes);
  target->used += bytes;
}

static void append_elements(snapshot *target, const graupel_value *value, const char *data,
                            int32_t rank, int64_t bytes) {
  if (rank == 0 || (rank == 1 && value->stride[0] == 1))
    append(target, data, rank == 0 ? bytes : value->extent[0] * bytes);
  else
    for (int64_t i = 0; i < value->extent[rank - 1]; ++i)
      append_elements(target, value, data + (i * value->stride[rank - 1] * bytes), rank - 1, bytes);
}

static void append_arguments(snapshot *target, const graupel_value *arguments, bool only_written) {
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index) {
    const graupel_parameter *dummy = parameter(index);
    graupel_value value = arguments[index];
    if (only_written && dummy->intent == GRAUPEL_IN)
      continue;
    append(target, value.extent, dummy->rank * (int64_t)WORD);
    if (compact(&value, index) > 0)
      append_elements(target, &arguments[index], value.data, dummy->rank, element_bytes(dummy));
  }
}

static snapshot *begin_snapshot(const graupel_value *arguments) {
  int64_t bytes = 0;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    bytes +=
        count_bytes(arguments[index], index) * (parameter(index)->intent == GRAUPEL_IN ? 1 : 2);
  if (bytes > limit) {
    stop_at_limit();
    return NULL;
  }
  snapshot *taken = calloc(1, sizeof *taken + (size_t)bytes);
  if (!taken) {
    stop(strerror(ENOMEM), "");
    return NULL;
  }
  taken->bytes = bytes;
  append_arguments(taken, arguments, false);
  return taken;
}

static bool put(const void *data, int64_t bytes) {
  if (bytes > limit - length) {
    stop_at_limit();
    return false;
  }
  for (const char *next = data; bytes > 0;) {
    const long done = write(file, next, (size_t)bytes);
    if (done < 0 && *__errno_location() == EINTR)
      continue;
    if (done <= 0) {
      stop(strerror(*__errno_location()), "");
      return false;
    }
    next += done;
    bytes -= done;
    length += done;
  }
  return true;
}

static bool put_word(int64_t word) { return put(&word, WORD); }

/* Ranks on other hosts may have this process's number, and no file is ever replaced. */
static bool create_file(void) {
  (void)mkdir(folder, 0777);
  char path[4096];
  int attempt = 0;
  do {
    if (snprintf(path, sizeof path, "%s/%s-%d-%d" GRAUPEL_CAPTURE_SUFFIX, folder,
                 graupel_kernel_library.entry, owner, attempt++) >= (int)sizeof path) {
      stop("the folder's name is too long", "");
      return false;
    }
    file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (file < 0 && *__errno_location() == EEXIST);
  if (file < 0)
    stop(strerror(*__errno_location()), "");
  return file >= 0;
}

static bool put_header(void) {
  const int64_t bytes = (int64_t)strlen(graupel_kernel_notes);
  return put(GRAUPEL_CAPTURE_MAGIC, sizeof GRAUPEL_CAPTURE_MAGIC - 1) &&
         put_word(GRAUPEL_CAPTURE_VERSION) && put_word(bytes) && put(graupel_kernel_notes, bytes);
}

/* The size of the argument that starts here in a snapshot. */
static int64_t measure(const char *start, int32_t index) {
  graupel_value value = {0};
  __builtin_memcpy(value.extent, start, (size_t)parameter(index)->rank * WORD);
  return count_bytes(value, index);
}

/* Tables and settings are stored once, however many calls follow. */
static bool put_call(int64_t number, const snapshot *taken) {
  const char *next = taken->data;
  const char *earlier = previous ? previous->data : NULL;
  bool good = put_word(number);
  for (int32_t index = 0; good && index < graupel_kernel_library.parameter_count; ++index) {
    const int64_t bytes = measure(next, index);
    const int64_t earlier_bytes = earlier ? measure(earlier, index) : 0;
    if (earlier && bytes == earlier_bytes && __builtin_memcmp(next, earlier, (size_t)bytes) == 0)
      good = put_word(GRAUPEL_CAPTURE_REPEATED);
    else
      good = put_word(GRAUPEL_CAPTURE_STORED) && put(next, bytes);
    next += bytes;
    earlier = earlier ? earlier + earlier_bytes : NULL;
  }
  return good && put(next, taken->data + taken->bytes - next);
}

/* Takes the snapshot over. */
static void record(int64_t number, snapshot *taken) {
  graupel_lock();
  if (owner != getpid()) { /* The child of a fork starts a file of its own. */
    owner = getpid();
    file = -1;
    length = 0;
    free(previous);
    previous = NULL;
  }
  const int64_t complete = length;
  if (__atomic_load_n(&is_active, __ATOMIC_RELAXED) &&
      !((file >= 0 || (create_file() && put_header())) && put_call(number, taken)) && file >= 0)
    (void)ftruncate(file, complete);
  free(previous);
  previous = taken;
  graupel_unlock();
}

/* It must not wait: a signal's handler may have called exit() while its thread held the lock. */
__attribute__((destructor)) static void end_capture(void) {
  if (!graupel_try_lock())
    return;
  __atomic_store_n(&is_active, false, __ATOMIC_RELAXED);
  if (file >= 0)
    (void)close(file);
  file = -1;
  free(previous);
  previous = NULL;
  graupel_unlock();
}

int32_t graupel_capture_call(graupel_context *context, const graupel_value *arguments,
                             int32_t count) {
  pthread_once(&once, read_settings);
  if (!__atomic_load_n(&is_active, __ATOMIC_RELAXED))
    return graupel_guest_call(context, arguments, count);
  const int64_t number = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
  /* The arguments are checked before they are read. */
  const bool is_wanted = (!chosen_calls || is_listed(chosen_calls, number) > 0) &&
                         graupel_guest_reserve(context, arguments, count) == GRAUPEL_OK;
  snapshot *taken = is_wanted ? begin_snapshot(arguments) : NULL;
  const int32_t status = graupel_guest_call(context, arguments, count);
  if (taken && status == GRAUPEL_OK) {
    append_arguments(taken, arguments, true);
    record(number, taken);
  } else {
    free(taken);
  }
  return status;
}
