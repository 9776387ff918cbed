/* What a library keeps from call to call. */
#include "runtime/guest/guest.h"

/* How often the host has said that the steady arguments have changed. */
static uint64_t epoch;

void graupel_guest_refresh(void) { __atomic_fetch_add(&epoch, 1, __ATOMIC_ACQ_REL); }
