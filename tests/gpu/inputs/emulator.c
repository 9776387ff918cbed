/* Runs generated kernels on the processor. emulation.py links it with their LLVM IR.
 *
 * Blocks run last to first. Each thread of a block runs on to its next barrier before another
 * starts, in an order that changes from barrier to barrier, so that a missing one shows. */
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
  for (block = blocks; block-- > 0;) {
    if (HAS_BARRIERS)
      run_between_barriers(threads);
    else
      for (thread = threads; thread-- > 0;)
        start();
  }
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
void prefetch(const volatile char *address) { (void)*address; }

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
