/* The course of a call: check, allocate, run and report. */
#include "runtime/guest/guest.h"

void graupel_rt_fail(graupel_worker *worker, const char *message, int64_t iteration) {
  worker->failed = (failure){GRAUPEL_KERNEL_FAILED, message, iteration};
}

bool graupel_report(graupel_context *context, failure failed) {
  const long long number = failed.number;
  if (failed.status == GRAUPEL_OUT_OF_MEMORY)
    return graupel_refuse(context, failed.status, "out of memory for %lld bytes of scratch",
                          number);
  if (number == INT64_MIN)
    return graupel_refuse(context, failed.status, "%s", failed.message);
  return graupel_refuse(context, failed.status, "%.450s (at iteration %lld)", failed.message,
                        number);
}

graupel_context *graupel_begin(graupel_context *context) {
  context = context ? context : graupel_default_context();
  if (!context)
    return NULL;
  context->status = GRAUPEL_OK;
  context->error[0] = '\0';
  return context;
}

int32_t graupel_enter(graupel_context *context, const graupel_value *arguments, int32_t count,
                      void (*act)(graupel_context *)) {
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  context->arguments = arguments;
  context->team = 0;
  if (!graupel_check_processor(context) || !graupel_check_arguments(context, count) ||
      !graupel_check_overlap(context))
    return context->status;

  graupel_worker *worker = context->workers[0];
  worker->failed.status = GRAUPEL_OK;
  context->host_mode = enter_float_mode(graupel_kernel_needs.flush_subnormals);
  graupel_kernel_plan(worker, arguments);
  if (context->status == GRAUPEL_OK && worker->failed.status == GRAUPEL_OK)
    act(context);
  leave_float_mode(context->host_mode);
  if (worker->failed.status != GRAUPEL_OK)
    graupel_report(context, worker->failed);
  return context->status;
}

static void run(graupel_context *context) {
  const graupel_value *arguments = graupel_plan_packing(context);
  if (!arguments)
    return;
  if (arguments != context->arguments)
    graupel_pack(context);
  graupel_kernel_run(context->workers[0], arguments);
  if (arguments != context->arguments)
    graupel_unpack(context);
}

static void reserve(graupel_context *context) { graupel_plan_packing(context); }

int32_t graupel_guest_call(graupel_context *context, const graupel_value *arguments,
                           int32_t count) {
  return graupel_enter(context, arguments, count, run);
}

int32_t graupel_guest_reserve(graupel_context *context, const graupel_value *arguments,
                              int32_t count) {
  return graupel_enter(context, arguments, count, reserve);
}

int32_t graupel_guest_match(graupel_context *context, uint64_t signature) {
  if (signature == graupel_kernel_library.signature)
    return GRAUPEL_OK;
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_MISMATCH;
  const char *name = graupel_kernel_library.name;
  graupel_refuse(context, GRAUPEL_MISMATCH,
                 "the caller was compiled for other arguments than this library's %s takes; "
                 "recompile it with the %s.h or %s_mod.f90 that was written with the library",
                 graupel_kernel_library.entry, name, name);
  return GRAUPEL_MISMATCH;
}
