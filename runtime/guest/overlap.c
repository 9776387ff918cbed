/* Checks that a written argument shares no byte with another. Slices of one array often have spans
 * that meet though their elements do not, so such pairs are decided exactly. */
#include "runtime/guest/guest.h"

/* Any multiple of `step`, from 0 to `most` times. */
typedef struct term {
  int64_t step, most;
} term;

/* Terms in order of rising step. */
typedef struct sum {
  term terms[(2 * GRAUPEL_MAX_RANK) + 1];
  int32_t count;
} sum;

static void add_term(sum *total, term added) {
  int32_t at = total->count++;
  for (; at > 0 && total->terms[at - 1].step > added.step; --at)
    total->terms[at] = total->terms[at - 1];
  total->terms[at] = added;
}

/* Adds the offsets of an argument's elements from its lowest one. */
static void add_dimensions(sum *total, const graupel_context *context, int32_t index) {
  const graupel_value *value = &context->arguments[index];
  const int64_t bytes = element_bytes(parameter(index));
  for (int32_t d = 0; d < parameter(index)->rank; ++d)
    if (value->extent[d] > 1)
      add_term(total, (term){magnitude(value->stride[d]) * bytes, value->extent[d] - 1});
}

/* Folds a term into the one before it, where that leaves no gaps. */
static void simplify(sum *total) {
  int32_t kept = 0;
  for (int32_t i = 0; i < total->count; ++i) {
    const term next = total->terms[i];
    if (next.step == 0)
      continue;
    term *last = &total->terms[kept > 0 ? kept - 1 : 0];
    if (kept > 0 && next.step <= (last->most + 1) * last->step && next.step % last->step == 0)
      last->most += next.most * (next.step / last->step);
    else
      total->terms[kept++] = next;
  }
  total->count = kept;
}

/* Whether the first `count` terms can add up to `target`. Once the budget is spent it says yes. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as there are terms.
static bool reaches(const term *terms, int32_t count, int64_t target, int64_t *budget) {
  if (count == 0)
    return target == 0;
  const term largest = terms[count - 1];
  int64_t others = 0;
  for (int32_t i = 0; i < count - 1; ++i)
    others += terms[i].step * terms[i].most;
  int64_t times = target / largest.step;
  if (times > largest.most)
    times = largest.most;
  for (; times >= 0 && target - (times * largest.step) <= others; --times)
    if (--*budget < 0 || reaches(terms, count - 1, target - (times * largest.step), budget))
      return true;
  return false;
}

/* They share a byte if an offset up from the start of one and an offset down from the end of the
 * other add up to the distance between those two. */
static bool share_bytes(const graupel_context *context, int32_t a, int32_t b) {
  sum total;
  total.count = 0;
  add_term(&total, (term){1, element_bytes(parameter(a)) + element_bytes(parameter(b)) - 2});
  add_dimensions(&total, context, a);
  add_dimensions(&total, context, b);
  simplify(&total);
  int64_t budget = INT64_C(1) << 24;
  const uintptr_t distance = context->spans[b].end - 1 - context->spans[a].begin;
  return reaches(total.terms, total.count, (int64_t)distance, &budget);
}

/* By insertion, from the last call's order, which is usually still right. */
static void sort_by_address(graupel_context *context, int32_t count) {
  int32_t *order = context->order;
  for (int32_t i = 1; i < count; ++i) {
    const int32_t moved = order[i];
    int32_t at = i;
    for (; at > 0 && context->spans[order[at - 1]].begin > context->spans[moved].begin; --at)
      order[at] = order[at - 1];
    order[at] = moved;
  }
}

static bool check_pair(graupel_context *context, int32_t a, int32_t b) {
  const int32_t written = parameter(a)->intent != GRAUPEL_IN ? a : b;
  if (parameter(written)->intent == GRAUPEL_IN || !share_bytes(context, a, b))
    return true;
  return graupel_refuse(context, GRAUPEL_BAD_ARGUMENT,
                        "argument '%s' is written, but overlaps argument '%s'; pass a copy",
                        parameter(written)->name, parameter(written == a ? b : a)->name);
}

bool graupel_check_overlap(graupel_context *context) {
  const span *spans = context->spans;
  const int32_t *order = context->order;
  const int32_t count = graupel_kernel_library.parameter_count;
  sort_by_address(context, count);
  for (int32_t i = 0; i < count; ++i)
    for (int32_t j = i + 1; j < count && spans[order[j]].begin < spans[order[i]].end; ++j)
      if (!check_pair(context, order[i], order[j]))
        return false;
  return true;
}
