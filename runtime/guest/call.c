/* The course of a call: check, allocate, run and report. */
#include "runtime/guest/guest.h"

void graupel_rt_fail(graupel_worker *worker, const char *message, int64_t iteration) {
  worker->failed = (failure){GRAUPEL_KERNEL_FAILED, message, iteration};
}

static void report(graupel_context *context, failure failed) {
  const long long number = failed.number;
  if (failed.status == GRAUPEL_OUT_OF_MEMORY)
    graupel_refuse(context, failed.status, "out of memory for %lld bytes of scratch", number);
  else if (number == INT64_MIN)
    graupel_refuse(context, failed.status, "%s", failed.message);
  else
    graupel_refuse(context, failed.status, "%.450s (at iteration %lld)", failed.message, number);
}

static void begin(graupel_context *context) {
  context->status = GRAUPEL_OK;
  context->error[0] = '\0';
}

static void plan_and_run(graupel_context *context, bool run) {
  graupel_worker *worker = context->workers[0];
  graupel_kernel_plan(worker, context->arguments);
  if (context->status != GRAUPEL_OK || worker->failed.status != GRAUPEL_OK)
    return;
  const graupel_value *arguments = graupel_plan_packing(context);
  if (!arguments || !run)
    return;
  if (arguments == context->arguments) {
    graupel_kernel_run(worker, arguments);
    return;
  }
  graupel_pack(context);
  graupel_kernel_run(worker, arguments);
  graupel_unpack(context);
}

static int32_t enter(graupel_context *context, const graupel_value *arguments, int32_t count,
                     bool run) {
  context = context ? context : graupel_default_context();
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  begin(context);
  context->arguments = arguments;
  context->team = 0;
  if (!graupel_check_processor(context) || !graupel_check_arguments(context, count) ||
      !graupel_check_overlap(context))
    return context->status;

  graupel_worker *worker = context->workers[0];
  worker->failed.status = GRAUPEL_OK;
  context->host_mode = enter_float_mode(graupel_kernel_needs.flush_subnormals);
  plan_and_run(context, run);
  leave_float_mode(context->host_mode);
  if (worker->failed.status != GRAUPEL_OK)
    report(context, worker->failed);
  return context->status;
}

int32_t graupel_guest_call(graupel_context *context, const graupel_value *arguments,
                           int32_t count) {
  return enter(context, arguments, count, true);
}

int32_t graupel_guest_reserve(graupel_context *context, const graupel_value *arguments,
                              int32_t count) {
  return enter(context, arguments, count, false);
}

int32_t graupel_guest_match(graupel_context *context, uint64_t signature) {
  if (signature == graupel_kernel_library.signature)
    return GRAUPEL_OK;
  context = context ? context : graupel_default_context();
  if (!context)
    return GRAUPEL_MISMATCH;
  begin(context);
  const char *name = graupel_kernel_library.name;
  graupel_refuse(context, GRAUPEL_MISMATCH,
                 "the caller was compiled for other arguments than this library's %s takes; "
                 "recompile it with the %s.h or %s_mod.f90 that was written with the library",
                 graupel_kernel_library.entry, name, name);
  return GRAUPEL_MISMATCH;
}
