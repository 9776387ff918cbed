/* The C interface of every library that graupel builds. Valid C99 and C++.
 *
 * A library libNAME.so exports `NAME_graupel_library`, which returns its description and entry
 * points. Structures grow only at their ends, and `abi_version` says how far they reach. */
#ifndef GRAUPEL_ABI_H
#define GRAUPEL_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAUPEL_ABI_VERSION 3
#define GRAUPEL_MAX_RANK 7

enum graupel_status {
  GRAUPEL_OK = 0,
  GRAUPEL_BAD_ARGUMENT = 1,  /* nothing was written */
  GRAUPEL_WRONG_MACHINE = 2, /* nothing was written */
  GRAUPEL_OUT_OF_MEMORY = 3,
  GRAUPEL_KERNEL_FAILED = 4, /* the kernel took an error path; its outputs are unspecified */
  GRAUPEL_MISMATCH = 5,      /* a header or module belongs to another library */
  GRAUPEL_DEVICE_FAILED = 6  /* a GPU's driver reported an error; the outputs are unspecified */
};

enum graupel_type {
  GRAUPEL_F64 = 0,
  GRAUPEL_F32 = 1,
  GRAUPEL_I32 = 2,
  GRAUPEL_I64 = 3,
  GRAUPEL_LOGICAL = 4 /* four bytes; zero is false */
};

enum graupel_intent { GRAUPEL_IN = 0, GRAUPEL_OUT = 1, GRAUPEL_INOUT = 2 };

enum graupel_flag {
  GRAUPEL_ON_DEVICE = 1, /* lies in a GPU's memory: every array there, and every written scalar */
  GRAUPEL_FROM_INIT = 2, /* an input of an initialiser, which runs again when the value changes */
  GRAUPEL_INQUIRY = 4,   /* whether another argument is present, or its lower bound: usually 1 */
  GRAUPEL_MODULE_VARIABLE = 8, /* like GRAUPEL_FROM_INIT, it may lie in host memory in any call */
  GRAUPEL_STEADY = 16          /* a module variable that only the initialisers change */
};

/* One actual argument. `data` is the address of a scalar, or of an array's first element.
 * Dimensions are in Fortran's order, and strides count elements. */
typedef struct graupel_value {
  void *data;
  int64_t extent[GRAUPEL_MAX_RANK];
  int64_t stride[GRAUPEL_MAX_RANK];
} graupel_value;

/* One dummy argument. */
typedef struct graupel_parameter {
  const char *name;
  int32_t type;   /* enum graupel_type */
  int32_t intent; /* enum graupel_intent */
  int32_t rank;   /* 0 for a scalar */
  int32_t flags;  /* enum graupel_flag, ORed */
} graupel_parameter;

/* Owns scratch memory and the last error. One call at a time may use a context. A null context
 * stands for the calling thread's default one, which lives as long as the thread. */
typedef struct graupel_context graupel_context;

enum graupel_vendor { GRAUPEL_CUDA = 0, GRAUPEL_HIP = 1 };

/* One kernel of a GPU library, as it was assembled for the library's target. */
typedef struct graupel_kernel {
  const char *name;
  uint32_t block[3];     /* threads along x, y and z */
  uint32_t registers;    /* for each thread */
  uint32_t spill_bytes;  /* for each thread */
  uint32_t shared_bytes; /* for each block */
} graupel_kernel;

/* What only a GPU library has. Its `call` is `launch` and then `wait`, and its `reserve` also loads
 * the kernels. It works in the calling thread's device context. Functions that return an int32_t
 * return a graupel_status. */
typedef struct graupel_gpu {
  int32_t vendor; /* enum graupel_vendor */
  int32_t kernel_count;
  const graupel_kernel *kernels;

  /* A cudaStream_t or hipStream_t for all later calls. At first it is null: the default stream. */
  int32_t (*set_stream)(graupel_context *context, void *stream);
  /* Queues the work on the stream, which may be capturing a graph, and returns at once. */
  int32_t (*launch)(graupel_context *context, const graupel_value *arguments, int32_t count);
  /* Waits for the stream, and reports the first kernel that failed since the last wait. */
  int32_t (*wait)(graupel_context *context);
  /* Like `call`, for arrays in host memory. They pass through the device in chunks of columns. */
  int32_t (*call_host)(graupel_context *context, const graupel_value *arguments, int32_t count);
  /* The most device memory that the context may allocate from now on. 0, as at first, is all. */
  int32_t (*limit_memory)(graupel_context *context, int64_t bytes);
  /* The share of the device's threads that a kernel's resources let it fill. */
  int32_t (*occupancy)(graupel_context *context, int32_t kernel, double *share);
} graupel_gpu;

/* Is told that a kernel begins (0) or ends (1), on the thread that made the call. On a CPU, a
 * kernel is a threaded map. On a GPU it is a launch, which has then only been queued. */
typedef void graupel_observer(void *data, int32_t kernel, int32_t ends);

/* The bytes of a further library, which is built from the same program. It may be empty. */
typedef struct graupel_probe {
  const void *image;
  int64_t bytes;
} graupel_probe;

/* What only a profiling build has. docs/profiling.md describes the probes. */
typedef struct graupel_profile {
  /* Sets the one observer of all calls, or with null removes it. No call may be running. */
  void (*observe)(graupel_observer *observer, void *data);
  const char *notes; /* JSON, which names the kernels and the probes' further arguments */
  graupel_probe source, single, phases, work;
} graupel_profile;

typedef struct graupel_library {
  int32_t abi_version;
  int32_t parameter_count;
  const graupel_parameter *parameters;
  const char *name;           /* NAME */
  const char *entry;          /* the Fortran procedure */
  const char *kind;           /* "generated" or "baseline" */
  const char *target;         /* as --target spells it */
  const char *math;           /* "fast" or "strict"; for a baseline, "compiler" */
  const char *schedule;       /* the pass pipeline; for a baseline, the compiler's command */
  const char *dropped_guards; /* names, separated by commas */
  const char *compiler;       /* graupel's version */
  uint64_t signature;         /* a hash of the entry's name and parameters */

  /* Returns null when out of memory. */
  graupel_context *(*create)(void); /* NOLINT(modernize-redundant-void-arg) */
  void (*destroy)(graupel_context *context);
  /* Runs the entry on `count` arguments, and returns a graupel_status. */
  int32_t (*call)(graupel_context *context, const graupel_value *arguments, int32_t count);
  /* Checks the processor and the arguments, and allocates what `call` would. Runs nothing. */
  int32_t (*reserve)(graupel_context *context, const graupel_value *arguments, int32_t count);
  /* Frees the scratch memory; the context stays usable. */
  void (*release)(graupel_context *context);
  int64_t (*scratch_bytes)(const graupel_context *context);
  /* Why the last call failed, or "". Valid until the context is used again. */
  const char *(*error)(const graupel_context *context);

  /* From version 2. Null in a library for a CPU. */
  const graupel_gpu *gpu;

  /* From version 3, which only a profiling build needs. */
  const graupel_profile *profile;
} graupel_library;

#ifdef __cplusplus
}
#endif

#endif
