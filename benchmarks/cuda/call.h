/* What the baseline's host code passes to each of its kernels. Valid C and CUDA. */
#ifndef GRAUPEL_BENCHMARKS_CUDA_CALL_H
#define GRAUPEL_BENCHMARKS_CUDA_CALL_H

#include <stdint.h>

#ifndef REAL
#define REAL double
#endif
typedef REAL real;

enum { THREADS = 128, FALLING = 4 };

/* An array, from the call's first column and level on. */
typedef struct field {
  real *data;
  int64_t stride;
} field;

typedef struct call {
  int32_t columns, levels;
  real dt;
  const real *droplets;
  field dz, t, p, rho, qv, qc, qi, qr, qs, qg, pflx;
  real *rain, *ice, *snow, *graupel, *energy; /* at the surface */
  uint8_t *flags;                             /* (columns, levels) */
  int32_t *top;                               /* (columns, FALLING) */
} call;

#endif
