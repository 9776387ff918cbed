/* Checks that the processor has every feature that the kernel may use. Like all of the guest
 * runtime, this is compiled for the architecture's baseline. */
#include "runtime/guest/guest.h"

#if defined(__x86_64__)

#include <cpuid.h>

static void read_features(uint32_t *words) {
  uint32_t unused = 0;
  uint32_t subleaves = 0;
  __get_cpuid(1, &unused, &unused, &words[GRAUPEL_CPUID_1_ECX], &unused);
  __get_cpuid(0x80000001, &unused, &unused, &words[GRAUPEL_CPUID_EXTENDED_ECX], &unused);
  __get_cpuid_count(7, 0, &subleaves, &words[GRAUPEL_CPUID_7_EBX], &words[GRAUPEL_CPUID_7_ECX],
                    &words[GRAUPEL_CPUID_7_EDX]);
  if (subleaves >= 1)
    __get_cpuid_count(7, 1, &words[GRAUPEL_CPUID_7_1_EAX], &unused, &unused, &unused);

  /* Wide registers count only if the operating system saves them. */
  enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };
  uint32_t saved = 0;
  if (words[GRAUPEL_CPUID_1_ECX] & bit_OSXSAVE)
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
  if ((saved & SAVES_YMM) != SAVES_YMM)
    words[GRAUPEL_CPUID_1_ECX] &= ~(uint32_t)bit_AVX;
  if ((saved & SAVES_ZMM) != SAVES_ZMM)
    words[GRAUPEL_CPUID_7_EBX] &= ~(uint32_t)bit_AVX512F;
}

#elif defined(__aarch64__)

static void read_features(uint32_t *words) {
  enum { AT_HWCAP = 16, AT_HWCAP2 = 26 };
  words[GRAUPEL_HWCAP] = (uint32_t)getauxval(AT_HWCAP);
  words[GRAUPEL_HWCAP2] = (uint32_t)getauxval(AT_HWCAP2);
}

#endif

bool graupel_check_processor(graupel_context *context) {
  /* Asking takes microseconds in a virtual machine. */
  static bool passed;
  if (__atomic_load_n(&passed, __ATOMIC_RELAXED))
    return true;
  uint32_t words[GRAUPEL_FEATURE_WORDS] = {0};
  read_features(words);
  for (int32_t i = 0; i < graupel_kernel_needs.feature_count; ++i) {
    const graupel_feature *feature = &graupel_kernel_needs.features[i];
    if (!(words[feature->word] >> feature->bit & 1))
      return graupel_refuse(context, GRAUPEL_WRONG_MACHINE,
                            "library %s was built for %s, but this processor lacks %s; build it "
                            "again for this processor",
                            graupel_kernel_library.name, graupel_kernel_library.target,
                            feature->name);
  }
  __atomic_store_n(&passed, true, __ATOMIC_RELAXED);
  return true;
}
