/* The course of a call: check, allocate, run and report. */
#include "runtime/guest/guest.h"

void graupel_rt_fail(graupel_worker *worker, const graupel_failure_site *site, int64_t iteration,
                     const int64_t *values) {
  worker->failed = (failure){.status = GRAUPEL_KERNEL_FAILED, .site = site, .number = iteration};
  for (int32_t i = 0; i < site->reply_count + site->index_count; ++i)
    worker->failed.values[i] = values[i];
}

void graupel_rt_fail_with_text(graupel_worker *worker, const char *text, int32_t length) {
  graupel_refuse(worker->context, GRAUPEL_KERNEL_FAILED, "%.*s", length, text);
}

void graupel_rt_reply(graupel_worker *worker, const int64_t *values, int32_t count) {
  __builtin_memcpy(worker->context->reply, values, (size_t)count * sizeof *values);
  worker->context->reply[count] = 0;
}

/* Adds to the context's error, as far as there is room. */
__attribute__((format(printf, 2, 3))) static void append(graupel_context *context,
                                                         const char *format, ...) {
  size_t used = 0;
  while (used + 1 < sizeof context->error && context->error[used])
    ++used;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(context->error + used, sizeof context->error - used, format, arguments);
  va_end(arguments);
}

/* Returns false if the call has an error already. */
static bool describe(graupel_context *context, const failure *failed, int64_t first_column) {
  const graupel_failure_site *site = failed->site;
  if (context->status != GRAUPEL_OK)
    return false;
  graupel_rt_reply(context->workers[0], failed->values, site->reply_count);
  graupel_refuse(context, failed->status, "%.450s", site->message);
  if (*site->place)
    append(context, " at %s", site->place);
  for (int32_t i = 0; i < site->index_count; ++i)
    append(context, ", %s = %lld", site->indices[i],
           (long long)failed->values[site->reply_count + i] +
               (i == site->column ? first_column - 1 : 0));
  return true;
}

bool graupel_report(graupel_context *context, failure failed) {
  const long long number = failed.number;
  if (failed.status == GRAUPEL_OUT_OF_MEMORY)
    return graupel_refuse(context, failed.status, "out of memory for %lld bytes of scratch",
                          number);
  if (describe(context, &failed, 1) && number != INT64_MIN)
    append(context, " (at iteration %lld)", number);
  return false;
}

bool graupel_report_in_columns(graupel_context *context, failure failed, int64_t first,
                               int64_t last) {
  if (describe(context, &failed, first))
    append(context, " (in columns %lld..%lld)", (long long)first, (long long)last);
  return false;
}

graupel_context *graupel_begin(graupel_context *context) {
  context = context ? context : graupel_default_context();
  if (!context)
    return NULL;
  context->status = GRAUPEL_OK;
  context->error[0] = '\0';
  context->reply[0] = 0;
  return context;
}

int32_t graupel_enter(graupel_context *context, const graupel_value *arguments, int32_t count,
                      void (*prepare)(graupel_context *), void (*act)(graupel_context *)) {
  context = graupel_begin(context);
  if (!context)
    return GRAUPEL_OUT_OF_MEMORY;
  context->arguments = context->passed = arguments;
  context->team = 0;
  if (!graupel_check_processor(context) || !graupel_check_arguments(context, count) ||
      !graupel_check_overlap(context))
    return context->status;

  graupel_worker *worker = context->workers[0];
  worker->failed.status = GRAUPEL_OK;
  context->host_mode = enter_float_mode(graupel_kernel_needs.flush_subnormals);
  prepare(context);
  if (context->status == GRAUPEL_OK && worker->failed.status == GRAUPEL_OK)
    graupel_kernel_plan(worker, context->arguments);
  if (context->status == GRAUPEL_OK && worker->failed.status == GRAUPEL_OK)
    act(context);
  leave_float_mode(context->host_mode);
  if (worker->failed.status != GRAUPEL_OK)
    graupel_report(context, worker->failed);
  return context->status;
}

static void set_up(graupel_context *context) {
  if (graupel_kernel_needs.set_up)
    graupel_bind_kept(context, graupel_fetch_from_host);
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
  return graupel_enter(context, arguments, count, set_up, run);
}

int32_t graupel_guest_reserve(graupel_context *context, const graupel_value *arguments,
                              int32_t count) {
  return graupel_enter(context, arguments, count, set_up, reserve);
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
