/* Runs generated kernels on the processor. emulation.py links it with their LLVM IR.
 *
 * Blocks run last to first. Each thread of a block runs on to its next barrier before another
 * starts, in an order that changes from barrier to barrier, so that a missing one shows. */
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

/* Kernels without barriers can do without contexts, which are slow. */
#ifndef HAS_BARRIERS
#define HAS_BARRIERS 1
#endif

enum { MOST_THREADS = 1024, STACK_BYTES = 128 * 1024 };

static ucontext_t scheduler, contexts[MOST_THREADS];
static char stacks[MOST_THREADS][STACK_BYTES];
static unsigned block, thread, waiting;
static void (*kernel)(const uint64_t *);
static const uint64_t *parameters;

static void start(void) { kernel(parameters); }

static void run_between_barriers(unsigned threads) {
  for (thread = 0; thread < threads; ++thread) {
    ucontext_t *context = &contexts[thread];
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
    context->uc_link = &scheduler;
    makecontext(context, start, 0);
  }
  unsigned round = block;
  do {
    waiting = 0;
    for (unsigned turn = 0; turn < threads; ++turn) {
      thread = round % 2 ? turn : threads - 1 - turn;
      swapcontext(&scheduler, &contexts[thread]);
    }
    /* All threads must reach each barrier. */
    if (waiting != 0 && waiting != threads)
      abort();
    ++round;
  } while (waiting != 0);
}

void emulator_run(void (*unpack)(const uint64_t *), const uint64_t *words, unsigned blocks,
                  unsigned threads) {
  kernel = unpack;
  parameters = words;
  /* The caller may flush subnormal numbers, which a device never does in f64. */
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  for (block = blocks; block-- > 0;) {
    if (HAS_BARRIERS)
      run_between_barriers(threads);
    else
      for (thread = threads; thread-- > 0;)
        start();
  }
  fesetenv(&callers);
}

void nvvm_barrier_cta_sync_aligned_all(int32_t number) {
  (void)number;
  ++waiting;
  swapcontext(&contexts[thread], &scheduler);
}

unsigned nvvm_read_ptx_sreg_tid_x(void) { return thread; }
unsigned nvvm_read_ptx_sreg_ctaid_x(void) { return block; }
/* Each thread is a warp of its own. */
unsigned nvvm_activemask(void) { return 1; }
int nvvm_redux_sync_min(int value, unsigned lanes) { return lanes == 1 ? value : 0; }
/* A prefetch must stay within an array too. */
void nvvm_prefetch_global_L1(const volatile char *address) { (void)*address; }
void nvvm_prefetch_global_L2(const volatile char *address) { (void)*address; }

/* The instruction sees and gives only the high word. */
static double high_word(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof x);
  bits = fpclassify(x) == FP_SUBNORMAL ? bits >> 63 << 63 : bits >> 32 << 32;
  memcpy(&x, &bits, sizeof x);
  return x;
}
double nvvm_rcp_approx_ftz_d(double x) { return high_word(1 / high_word(x)); }
double nvvm_fabs_f64(double x) { return fabs(x); }

/* The estimates in f32 are exact here. */
float nvvm_rcp_approx_ftz_f(float x) { return 1 / x; }
float nvvm_sqrt_approx_ftz_f(float x) { return sqrtf(x); }
float nvvm_lg2_approx_ftz_f(float x) { return log2f(x); }
float nvvm_ex2_approx_ftz_f32(float x) { return exp2f(x); }
float nvvm_div_approx_f(float x, float y) { return x / y; }

/* What libdevice builds its roundings and remainders from. */
float nvvm_fabs_f32(float x) { return fabsf(x); }
float nvvm_floor_f(float x) { return floorf(x); }
float nvvm_ceil_f(float x) { return ceilf(x); }
float nvvm_trunc_f(float x) { return truncf(x); }
float nvvm_fma_rn_f(float x, float y, float z) { return fmaf(x, y, z); }
double nvvm_add_rn_d(double x, double y) { return x + y; }

float nvvm_fma_rz_f(float x, float y, float z) {
  fesetround(FE_TOWARDZERO);
  const volatile float result = fmaf(x, y, z);
  fesetround(FE_TONEAREST);
  return result;
}
float nvvm_add_rz_f(float x, float y) { return nvvm_fma_rz_f(x, 1, y); }
double nvvm_add_rz_d(double x, double y) {
  fesetround(FE_TOWARDZERO);
  const volatile double result = x + y;
  fesetround(FE_TONEAREST);
  return result;
}

typedef union words {
  double real;
  int32_t halves[2];
} words;
int32_t nvvm_d2i_lo(double x) { return (words){.real = x}.halves[0]; }
int32_t nvvm_d2i_hi(double x) { return (words){.real = x}.halves[1]; }
double nvvm_lohi_i2d(int32_t low, int32_t high) { return (words){.halves = {low, high}}.real; }
