/* The baseline's host code and description, around which the guest runtime makes a library. */
#include "benchmarks/cuda/call.h"
#include "runtime/guest/gpu/gpu.h"

/* Defines IMAGE, OPTIONS, and for each kernel its registers, spills and shared memory. */
#include "resources.h"

// clang-format off
enum { NVEC, KE, IVSTART, IVEND, KSTART, DT, DZ, T, P, RHO, QV, QC, QI, QR, QS, QG, QNC,
       PRR, PRI, PRS, PRG, PFLX, PRE, COUNT };

#define TYPE (sizeof(real) == sizeof(double) ? GRAUPEL_F64 : GRAUPEL_F32)
#define INTEGER(name) {name, GRAUPEL_I32, GRAUPEL_IN, 0, 0}
#define ARRAY(name, intent, rank) {name, TYPE, GRAUPEL_##intent, rank, GRAUPEL_ON_DEVICE}

static const graupel_parameter parameters[COUNT] = {
    INTEGER("nvec"), INTEGER("ke"), INTEGER("ivstart"), INTEGER("ivend"), INTEGER("kstart"),
    {"dt", TYPE, GRAUPEL_IN, 0, 0},
    ARRAY("dz", IN, 2), ARRAY("t", INOUT, 2), ARRAY("p", IN, 2), ARRAY("rho", IN, 2),
    ARRAY("qv", INOUT, 2), ARRAY("qc", INOUT, 2), ARRAY("qi", INOUT, 2),
    ARRAY("qr", INOUT, 2), ARRAY("qs", INOUT, 2), ARRAY("qg", INOUT, 2), ARRAY("qnc", IN, 1),
    ARRAY("prr_gsp", OUT, 1), ARRAY("pri_gsp", OUT, 1), ARRAY("prs_gsp", OUT, 1),
    ARRAY("prg_gsp", OUT, 1), ARRAY("pflx", OUT, 2), ARRAY("pre_gsp", OUT, 1)};

#define CUT {GRAUPEL_CUT, 0}
static const graupel_cut cuts[COUNT] = {
    [NVEC] = {GRAUPEL_COUNT, 0}, [IVSTART] = {GRAUPEL_FIRST, 0}, [IVEND] = {GRAUPEL_COUNT, 0},
    [DZ] = CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT, [QNC] = {GRAUPEL_LEADING, 0},
    CUT, CUT, CUT, CUT, CUT, CUT};
// clang-format on

enum { CLASSIFY, TRANSITIONS, SEDIMENTATION, KERNELS };
static const graupel_kernel kernels[KERNELS] = {
    {"classify", {THREADS, 1, 1}, RESOURCES_classify},
    {"transitions", {THREADS, 1, 1}, RESOURCES_transitions},
    {"sedimentation", {THREADS, 1, 1}, RESOURCES_sedimentation}};

enum { FLAGS, TOP, SLOTS };
const int32_t graupel_kernel_slots = SLOTS;

static int32_t integer(const graupel_value *arguments, int index) {
  return *(const int32_t *)arguments[index].data;
}

void graupel_kernel_plan(graupel_worker *worker, const graupel_value *arguments) {
  const int32_t first = integer(arguments, IVSTART);
  const int32_t last = integer(arguments, IVEND);
  for (int32_t index = DZ; index < COUNT && first <= last; ++index) {
    graupel_rt_expect(worker, index, 0, first, index == QNC ? first : last);
    if (parameters[index].rank == 2)
      graupel_rt_expect(worker, index, 1, integer(arguments, KSTART), integer(arguments, KE));
  }
}

static real *row(const graupel_value *arguments, int index) {
  return (real *)arguments[index].data + integer(arguments, IVSTART) - 1;
}

static field plane(const graupel_value *arguments, int index) {
  const int64_t stride = arguments[index].stride[1];
  return (field){row(arguments, index) + ((integer(arguments, KSTART) - 1) * stride), stride};
}

void graupel_kernel_run(graupel_worker *worker, const graupel_value *a) {
  if (integer(a, IVEND) < integer(a, IVSTART))
    return;
  const int32_t columns = integer(a, IVEND) - integer(a, IVSTART) + 1;
  const int32_t levels =
      integer(a, KE) < integer(a, KSTART) ? 0 : integer(a, KE) - integer(a, KSTART) + 1;
  // clang-format off
  call c = {columns, levels, *(const real *)a[DT].data, row(a, QNC),
            plane(a, DZ), plane(a, T), plane(a, P), plane(a, RHO), plane(a, QV), plane(a, QC),
            plane(a, QI), plane(a, QR), plane(a, QS), plane(a, QG), plane(a, PFLX),
            row(a, PRR), row(a, PRI), row(a, PRS), row(a, PRG), row(a, PRE),
            graupel_rt_scratch(worker, FLAGS, (int64_t)columns * levels),
            graupel_rt_scratch(worker, TOP, (int64_t)columns * FALLING * (int64_t)sizeof(int32_t))};
  // clang-format on
  void *passed[] = {&c};
  const int64_t blocks = ((columns - 1) / THREADS) + 1;
  for (int32_t kernel = 0; kernel < KERNELS && c.flags && c.top; ++kernel)
    if (graupel_rt_launch(worker, kernel, blocks, kernel == TRANSITIONS ? levels : 1, 1, passed))
      return;
}

__asm__(".pushsection .rodata\nimage: .incbin \"" IMAGE "\"\nimage_end:\n.popsection");
__attribute__((visibility("hidden"))) extern const char image[], image_end[];
static const graupel_image images[] = {{image, image_end}, {NULL, NULL}};
static const graupel_gpu_code code = {.images = images, .cuts = cuts, .last = IVEND};
static const graupel_build any_processor;
const graupel_needs graupel_kernel_needs = {
    .builds = &any_processor, .build_count = 1, .gpu = &code};

static const graupel_gpu gpu = {.vendor = GRAUPEL_CUDA,
                                .kernel_count = KERNELS,
                                .kernels = kernels,
                                .set_stream = graupel_gpu_set_stream,
                                .launch = graupel_gpu_launch,
                                .wait = graupel_gpu_wait,
                                .call_host = graupel_gpu_call_host,
                                .limit_memory = graupel_gpu_limit_memory,
                                .occupancy = graupel_gpu_occupancy};

const graupel_library graupel_kernel_library = {.abi_version = GRAUPEL_ABI_VERSION,
                                                .parameter_count = COUNT,
                                                .parameters = parameters,
                                                .name = NAME,
                                                .entry = "graupel_run",
                                                .kind = "baseline",
                                                .target = "cuda:" ARCHITECTURE,
                                                .math = "compiler",
                                                .schedule = "nvcc " OPTIONS,
                                                .dropped_guards = "",
                                                .compiler = GRAUPEL_VERSION,
                                                .create = graupel_guest_create,
                                                .destroy = graupel_guest_destroy,
                                                .call = graupel_gpu_call,
                                                .reserve = graupel_gpu_reserve,
                                                .release = graupel_guest_release,
                                                .scratch_bytes = graupel_guest_scratch_bytes,
                                                .error = graupel_guest_error,
                                                .gpu = &gpu};

const graupel_library *describe(void) __asm__(NAME "_graupel_library");
const graupel_library *describe(void) { return &graupel_kernel_library; }
