/* What the compiler tells the guest runtime about the library that it is part of. */
#ifndef GRAUPEL_RUNTIME_GUEST_DESCRIPTION_H
#define GRAUPEL_RUNTIME_GUEST_DESCRIPTION_H

#include "runtime/guest/kernel.h"

/* The words in which a processor reports its features. */
enum graupel_feature_word {
  GRAUPEL_CPUID_1_ECX,
  GRAUPEL_CPUID_7_EBX,
  GRAUPEL_CPUID_7_ECX,
  GRAUPEL_CPUID_7_EDX,
  GRAUPEL_CPUID_7_1_EAX,
  GRAUPEL_CPUID_EXTENDED_ECX,
  GRAUPEL_HWCAP,
  GRAUPEL_HWCAP2,
  GRAUPEL_FEATURE_WORDS
};

typedef struct graupel_feature {
  const char *name;
  uint32_t word; /* enum graupel_feature_word */
  uint32_t bit;
} graupel_feature;

/* What becomes of an argument when a call is cut into chunks of n columns. */
enum graupel_role {
  GRAUPEL_WHOLE,   /* every chunk gets it as it is */
  GRAUPEL_CUT,     /* an array, of which a chunk gets its own columns */
  GRAUPEL_LEADING, /* an array, of which only the call's first column is read */
  GRAUPEL_FIRST,   /* the number of the first column, which becomes 1 */
  GRAUPEL_COUNT    /* the number of the last column, or of all columns, which becomes n */
};

typedef struct graupel_cut {
  int32_t role;      /* enum graupel_role */
  int32_t dimension; /* of an array's columns, from 0 */
} graupel_cut;

/* Machine code or PTX. */
typedef struct graupel_image {
  const char *begin, *end;
} graupel_image;

typedef struct graupel_gpu_code {
  const graupel_image *images;                 /* in order of preference, up to a null one */
  const graupel_failure_site *const *failures; /* as the failure word numbers them */
  /* One for each parameter, or null where columns depend on each other. */
  const graupel_cut *cuts;
  int32_t last;           /* the argument whose value, or else whose extent, is the last column */
  int32_t failure_values; /* that each failing thread leaves, with its iteration */
  int32_t reply_values;   /* that the last kernel leaves */
  /* Null, or the like of `images` for one kernel, which is loaded only when a call needs it. */
  const graupel_image *fallback_images;
  int32_t fallback; /* that kernel's number */
} graupel_gpu_code;

/* The program that computes the kept arguments, which follow the caller's. It has the two functions
 * and the slots of a kernel, and runs on the host. It takes the same arguments as the entry, but
 * writes the kept ones, whose extents its plan declares. */
typedef struct graupel_set_up {
  void (*plan)(graupel_worker *worker, const graupel_value *arguments);
  void (*run)(graupel_worker *worker, const graupel_value *arguments);
  const int32_t *slots;
} graupel_set_up;

/* Which programs need an argument's value, beyond its extents. */
enum graupel_use { GRAUPEL_USED_BY_ENTRY = 1, GRAUPEL_USED_BY_SET_UP = 2 };

/* The code for one processor. */
typedef struct graupel_build {
  const graupel_feature *features;
  int64_t feature_count;
} graupel_build;

typedef struct graupel_needs {
  const graupel_build *builds; /* the least capable first */
  int32_t build_count;
  int32_t flush_subnormals;
  int32_t contiguous;           /* in every dimension, where others need it in the first only */
  const graupel_gpu_code *gpu;  /* null for a CPU */
  const graupel_set_up *set_up; /* or null */
  const int32_t *uses;          /* for each parameter: enum graupel_use, ORed */
  int32_t kept_count;           /* the library's `parameters` go on for this many */
} graupel_needs;

extern const graupel_library graupel_kernel_library;
extern const char graupel_kernel_notes[]; /* JSON */
extern const graupel_needs graupel_kernel_needs;

#endif
