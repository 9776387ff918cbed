/* Finds the build of the kernel whose features the processor has. Like all of the guest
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

/* The first feature of a build that the processor lacks, or null. */
static const char *find_missing(int32_t number) {
  const graupel_build *build = &graupel_kernel_needs.builds[number];
  uint32_t words[GRAUPEL_FEATURE_WORDS] = {0};
  read_features(words);
  for (int64_t i = 0; i < build->feature_count; ++i)
    if (!(words[build->features[i].word] >> build->features[i].bit & 1))
      return build->features[i].name;
  return NULL;
}

/* How many builds there are up to the best that can run. */
static int32_t count_builds(void) {
  /* Asking the processor takes microseconds in a virtual machine. */
  static int32_t known;
  int32_t count = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (count != 0)
    return count;
  count = graupel_kernel_needs.build_count;
  while (count != 0 && find_missing(count - 1))
    --count;
  __atomic_store_n(&known, count, __ATOMIC_RELAXED);
  return count;
}

int32_t graupel_choose_build(void) {
  const int32_t count = count_builds();
  return count == 0 ? 0 : count - 1;
}

bool graupel_check_processor(graupel_context *context) {
  return count_builds() != 0 ||
         graupel_refuse(context, GRAUPEL_WRONG_MACHINE,
                        "library %s was built for %s, but this processor lacks %s; build it "
                        "again for this processor",
                        graupel_kernel_library.name, graupel_kernel_library.target,
                        find_missing(0));
}
