/* Swaps a thread's floating-point mode and flags for the kernel's, and back. */
#ifndef GRAUPEL_RUNTIME_GUEST_FLOAT_MODE_H
#define GRAUPEL_RUNTIME_GUEST_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

/* The C library raises some exceptions on the x87 unit, so that is masked and restored too. */
typedef struct float_mode {
  uint32_t sse;
  uint16_t x87_control, x87_status;
} float_mode;

enum { SSE_DEFAULT = 0x1f80, SSE_FLUSH = 0x8040, X87_DEFAULT = 0x37f, X87_FLAGS = 0xff };

/* Masks all traps and rounds to nearest. Returns what to restore. */
static inline float_mode enter_float_mode(bool flush_subnormals) {
  float_mode saved;
  __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                   : "=m"(saved.sse), "=m"(saved.x87_control), "=m"(saved.x87_status));
  const uint32_t sse = SSE_DEFAULT | (flush_subnormals ? SSE_FLUSH : 0) | (saved.sse & 0x3f);
  const uint16_t x87 = X87_DEFAULT;
  if (saved.sse != sse)
    __asm__ volatile("ldmxcsr %0" : : "m"(sse) : "memory");
  if (saved.x87_control != x87)
    __asm__ volatile("fldcw %0" : : "m"(x87) : "memory");
  return saved;
}

static inline void leave_float_mode(float_mode saved) {
  uint16_t status;
  __asm__ volatile("ldmxcsr %1; fnstsw %0" : "=m"(status) : "m"(saved.sse) : "memory");
  if ((status ^ saved.x87_status) & X87_FLAGS) {
    uint16_t state[14];
    __asm__ volatile("fnstenv %0" : "=m"(state));
    state[0] = saved.x87_control;
    state[2] = saved.x87_status;
    __asm__ volatile("fldenv %0" : : "m"(state) : "memory");
  } else if (saved.x87_control != X87_DEFAULT) {
    __asm__ volatile("fldcw %0" : : "m"(saved.x87_control) : "memory");
  }
}

#elif defined(__aarch64__)

typedef struct float_mode {
  uint64_t control, status;
} float_mode;

enum { FPCR_FLUSH = 1 << 24 };

/* Masks all traps and rounds to nearest. Returns what to restore. */
static inline float_mode enter_float_mode(bool flush_subnormals) {
  float_mode saved;
  __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(saved.control), "=r"(saved.status));
  const uint64_t control = flush_subnormals ? FPCR_FLUSH : 0;
  __asm__ volatile("msr fpcr, %0" : : "r"(control) : "memory");
  return saved;
}

static inline void leave_float_mode(float_mode saved) {
  __asm__ volatile("msr fpcr, %0; msr fpsr, %1"
                   :
                   : "r"(saved.control), "r"(saved.status)
                   : "memory");
}

#endif

#endif
