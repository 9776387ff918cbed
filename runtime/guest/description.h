/* What the compiler tells the guest runtime about the library that it is part of. */
#ifndef GRAUPEL_RUNTIME_GUEST_DESCRIPTION_H
#define GRAUPEL_RUNTIME_GUEST_DESCRIPTION_H

#include "runtime/graupel_abi.h"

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

typedef struct graupel_needs {
  const graupel_feature *features;
  int32_t feature_count;
  int32_t flush_subnormals;
  int32_t contiguous; /* in every dimension, where others need it in the first only */
} graupel_needs;

extern const graupel_library graupel_kernel_library;
extern const graupel_needs graupel_kernel_needs;

#endif
