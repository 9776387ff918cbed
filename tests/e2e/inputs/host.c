/* A C and C++ host of two libraries, built from columns.mlir and checked.mlir. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "checked.h"
#include "columns.h"

#include <dirent.h>
#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, __LINE__)
static void check(int holds, int line) {
  if (holds)
    return;
  printf("the check on line %d failed\n", line);
  exit(1);
}

enum { N = 5000, LEVELS = 3 };

static int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = -2;
  while (readdir(tasks))
    ++count;
  closedir(tasks);
  return count;
}

static void call_columns(graupel_context *context) {
  const int64_t extents[2] = {N, LEVELS};
  double *a = (double *)calloc((2 * LEVELS + 1) * N, sizeof *a);
  double *b = a + N * LEVELS;
  double *total = b + N * LEVELS;
  for (int i = 0; i < N * LEVELS; ++i)
    a[i] = b[i] = i % N;
  if (columns_graupel_run(context, 1, N, LEVELS, 2.0, a, extents, b, extents, total, extents)) {
    puts(columns_graupel_error(context));
    exit(a[1] == 1 ? 3 : 1);
  }
  for (int i = 0; i < N; ++i)
    CHECK(total[i] == 9.0 * i);
  free(a);
}

/* Divides many copies of x, so that every thread takes part, and returns the bits. */
static uint32_t divide(float x, float by) {
  static float xs[N];
  static float ys[N];
  const float divisor[2] = {by, by};
  const int64_t two = 2;
  const int64_t n = N;
  uint32_t bits = 0;
  for (int i = 0; i < N; ++i)
    xs[i] = x;
  CHECK(checked_graupel_run(NULL, N, divisor, &two, xs, &n, ys, &n) == GRAUPEL_OK);
  CHECK(memcmp(ys, ys + 1, sizeof ys - sizeof *ys) == 0);
  memcpy(&bits, ys, sizeof bits);
  return bits;
}

static int keeps_subnormals(void) {
  fenv_t saved;
  volatile float small = FLT_MIN;
  feholdexcept(&saved);
  small = small / 2;
  const int kept = small != 0;
  fesetenv(&saved);
  return kept;
}

static void set_odd_mode(void) {
  fesetround(FE_TOWARDZERO);
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(FE_UNDERFLOW);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

static void check_float_modes(void) {
  const int is_fast = strcmp(checked_graupel_library()->math, "fast") == 0;
  CHECK(keeps_subnormals() && fetestexcept(FE_ALL_EXCEPT) == 0);
  CHECK(divide(FLT_MIN, 2) == (is_fast ? 0 : 0x00400000));
#pragma omp parallel
  CHECK(keeps_subnormals());

  set_odd_mode();
#pragma omp parallel
  set_odd_mode();
  const int traps = fegetexcept();
  const int flags = fetestexcept(FE_ALL_EXCEPT);
  CHECK(divide(1, 3) == 0x3eaaaaab);
  CHECK(divide(1, 0) == 0x7f800000);
  CHECK(divide(FLT_MAX, 0.5F) == 0x7f800000);
#pragma omp parallel
  {
    volatile float third = 1;
    CHECK(fegetexcept() == traps && fetestexcept(FE_ALL_EXCEPT) == flags);
    third = third / 3;
    CHECK(third == 0x1.555554p-2F && fegetround() == FE_TOWARDZERO);
  }
}

int main(int argc, char **argv) {
  const char *test = argc > 1 ? argv[1] : "";
  if (strcmp(test, "modes") == 0) {
    check_float_modes();
  } else if (strcmp(test, "nested") == 0) {
#pragma omp parallel num_threads(2)
    for (int repeat = 0; repeat < 20; ++repeat)
      call_columns(NULL);
  } else {
    graupel_context *context = columns_graupel_create();
    call_columns(context);
    columns_graupel_destroy(context);
    CHECK(divide(6, 3) == 0x40000000);
#pragma omp parallel
    CHECK(keeps_subnormals());
  }
  printf("%d threads\n", count_threads());
  return 0;
}
