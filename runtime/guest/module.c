/* The exports that serve the generated Fortran module. They return nothing, so that it can declare
 * them as PURE subroutines; a compiler may drop or move the call of a PURE function. */
#include "runtime/guest/guest.h"

void graupel_guest_reply(graupel_context *context, int64_t *values) {
  context = context ? context : graupel_default_context();
  values[0] = 0;
  if (context && context->reply[0] != 0)
    __builtin_memcpy(values, context->reply, sizeof context->reply);
}

/* The call of a PURE entry on a CPU, in the thread's default context. */
void graupel_guest_call_pure(const graupel_value *arguments, int32_t count, uint64_t signature,
                             int32_t *status) {
  *status = graupel_guest_match(NULL, signature);
  if (*status == GRAUPEL_OK)
    *status = graupel_kernel_library.call(NULL, arguments, count);
}

/* Fortran 2008 lets a PURE procedure neither print nor stop. Without a reason, the last error is.
 */
void graupel_guest_stop(const char *reason) {
  enum { STANDARD_ERROR = 2 };
  (void)dprintf(STANDARD_ERROR, "%s: %s\n", graupel_kernel_library.entry,
                *reason ? reason : graupel_guest_error(NULL));
  exit(1);
}
