/* What a library keeps from call to call, and shares between contexts.
 *
 * An item never changes, so calls read it without a lock. A context holds the item that it last
 * used for each subject, and looks in the shared list only if that no longer matches. */
#include "runtime/guest/guest.h"

/* Of each subject, this many items outlive their last user, for callers that alternate. */
enum { MOST_IDLE = 2 };

/* How often the host has said that the steady arguments have changed. */
static uint64_t epoch;
/* The most recently found comes first. One store adds or removes an item, so the list is whole at
 * whatever moment another thread forks. */
static kept *items;
static int64_t last_serial;
/* The process whose thread has the lock, or 0. A child of a fork has no such thread. */
static int lock_owner;

void graupel_guest_refresh(void) { __atomic_fetch_add(&epoch, 1, __ATOMIC_ACQ_REL); }

bool graupel_try_lock(void) {
  const int self = getpid();
  return __atomic_exchange_n(&lock_owner, self, __ATOMIC_ACQUIRE) != self;
}

void graupel_lock(void) {
  enum { LONGEST_MICROSECONDS = 1024 };
  for (unsigned pause = 1; !graupel_try_lock(); pause += pause < LONGEST_MICROSECONDS ? pause : 0)
    usleep(pause);
}

void graupel_unlock(void) { __atomic_store_n(&lock_owner, 0, __ATOMIC_RELEASE); }

kept *graupel_create_kept(graupel_context *context, int32_t values, int32_t key_words,
                          int64_t bytes) {
  const size_t head = sizeof(kept) + ((size_t)values * sizeof(graupel_value)) +
                      ((size_t)key_words * sizeof(int64_t));
  kept *item = calloc(1, head + CACHE_LINE + (size_t)bytes);
  if (!item) {
    graupel_refuse(context, GRAUPEL_OUT_OF_MEMORY, "out of memory for %lld bytes of tables",
                   (long long)bytes);
    return NULL;
  }
  item->key = (int64_t *)(item->values + values);
  char *end = (char *)item + head;
  item->data = end + (-(uintptr_t)end % CACHE_LINE);
  item->bytes = bytes;
  return item;
}

/* Users are added under the lock only, so an idle item stays so. */
static void trim(int32_t subject, int32_t most_idle) {
  const uint64_t now = __atomic_load_n(&epoch, __ATOMIC_ACQUIRE);
  for (kept **link = &items; *link;) {
    kept *item = *link;
    const bool is_outdated = item->epoch != 0 && item->epoch != now;
    if (item->subject != subject || __atomic_load_n(&item->users, __ATOMIC_ACQUIRE) > 0 ||
        (!is_outdated && most_idle-- > 0)) {
      link = &item->next;
      continue;
    }
    __atomic_store_n(link, item->next, __ATOMIC_RELEASE);
    free(item);
  }
}

static void let_go(graupel_context *context, int32_t subject) {
  if (context->held[subject])
    __atomic_fetch_sub(&context->held[subject]->users, 1, __ATOMIC_RELEASE);
  context->held[subject] = NULL;
}

/* `make` runs under the lock, so that threads that start together make an item once. */
kept *graupel_keep(graupel_context *context, int32_t subject, const void *wanted,
                   bool (*matches)(const kept *item, const void *wanted),
                   kept *(*make)(graupel_context *context, const void *wanted)) {
  kept *item = context->held[subject];
  if (item && matches(item, wanted))
    return item;
  let_go(context, subject);
  graupel_lock();
  kept **link = &items;
  while (*link && ((*link)->subject != subject || !matches(*link, wanted)))
    link = &(*link)->next;
  item = *link;
  if (item) {
    __atomic_store_n(link, item->next, __ATOMIC_RELEASE);
  } else {
    item = make(context, wanted);
    if (item) {
      item->subject = subject;
      item->serial = ++last_serial;
    }
  }
  if (item) {
    __atomic_fetch_add(&item->users, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&item->next, items, __ATOMIC_RELEASE);
    __atomic_store_n(&items, item, __ATOMIC_RELEASE);
  }
  trim(subject, MOST_IDLE);
  graupel_unlock();
  return context->held[subject] = item;
}

/* Neither of these two waits for the lock, since they also run while the process exits. */
void graupel_release_kept(graupel_context *context) {
  for (int32_t subject = 0; subject <= graupel_kernel_library.parameter_count; ++subject) {
    if (!context->held[subject])
      continue;
    let_go(context, subject);
    if (graupel_try_lock()) {
      trim(subject, MOST_IDLE);
      graupel_unlock();
    }
  }
}

void graupel_free_kept(void) {
  if (!graupel_try_lock())
    return;
  for (int32_t subject = 0; subject <= graupel_kernel_library.parameter_count; ++subject)
    trim(subject, 0);
  graupel_unlock();
}

typedef struct array {
  int32_t index;
  const graupel_value *passed;
  int64_t bytes;
  uint64_t epoch;
  void *elements; /* fetched only where they are compared */
  graupel_fetch *fetch;
} array;

static bool is_same_array(const kept *item, const void *wanted) {
  const array *sought = wanted;
  const graupel_value *known = item->values;
  const size_t shape_bytes = (size_t)parameter(sought->index)->rank * sizeof(int64_t);
  if (item->epoch != sought->epoch ||
      __builtin_memcmp(known->extent, sought->passed->extent, shape_bytes) != 0)
    return false;
  if (sought->bytes == 0)
    return true;
  if (sought->epoch == 0)
    return __builtin_memcmp(item->data, sought->elements, (size_t)sought->bytes) == 0;
  return known->data == sought->passed->data &&
         __builtin_memcmp(known->stride, sought->passed->stride, shape_bytes) == 0;
}

/* An array that is known by its address is valid in any call that finds it, and needs no copy. */
static kept *record_array(graupel_context *context, const void *wanted) {
  const array *sought = wanted;
  void *elements = sought->elements;
  if (sought->bytes > 0 && sought->epoch != 0)
    elements = sought->fetch(context, sought->index);
  if (sought->bytes > 0 && !elements)
    return NULL;
  const bool borrows = sought->epoch != 0 && elements == sought->passed->data;
  kept *item = graupel_create_kept(context, 1, 0, borrows ? 0 : sought->bytes);
  if (!item)
    return NULL;
  if (borrows)
    item->data = elements;
  else if (sought->bytes > 0)
    __builtin_memcpy(item->data, elements, (size_t)sought->bytes);
  item->bytes = sought->bytes;
  item->epoch = sought->epoch;
  item->values[0] = *sought->passed;
  return item;
}

kept *graupel_keep_array(graupel_context *context, int32_t index, graupel_fetch *fetch) {
  graupel_value shape = context->passed[index];
  array sought = {.index = index,
                  .passed = &context->passed[index],
                  .bytes = compact(&shape, index),
                  .epoch = is_steady(index) ? __atomic_load_n(&epoch, __ATOMIC_ACQUIRE) : 0,
                  .fetch = fetch};
  if (sought.bytes > 0 && sought.epoch == 0) {
    sought.elements = fetch(context, index);
    if (!sought.elements)
      return NULL;
  }
  return graupel_keep(context, index, &sought, is_same_array, record_array);
}
