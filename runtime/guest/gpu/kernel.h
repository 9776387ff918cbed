/* The contract between the host code generated for a GPU and the guest runtime around it.
 *
 * That code defines graupel_kernel_slots, _plan and _run of runtime/guest/kernel.h, and may call
 * graupel_rt_shape, _expect, _scratch and _fail from there. What differs on a GPU:
 *
 * - The `data` of every container, of rank 0 too, is a device address. A scalar's is a host one.
 * - A call runs graupel_kernel_run twice. In the first run launches are only checked, and scratch
 *   is allocated, so that a call that cannot be made changes nothing. Both runs must do the same:
 *   they depend on scalars and extents alone, and never wait for the device.
 * - graupel_rt_scratch gives device memory, aligned to 256 bytes. The plan need not reserve it. */
#ifndef GRAUPEL_RUNTIME_GUEST_GPU_KERNEL_H
#define GRAUPEL_RUNTIME_GUEST_GPU_KERNEL_H

#include "runtime/guest/kernel.h"

/* Queues kernel number `kernel` on the caller's stream, with the block shape in its description.
 * `parameters` holds the address of each parameter's value. A grid without blocks does nothing,
 * and one beyond the limits below is an error. If it returns non-zero, the caller must return. */
int32_t graupel_rt_launch(graupel_worker *worker, int32_t kernel, int64_t blocks_x,
                          int64_t blocks_y, int64_t blocks_z, void **parameters);

/* Both vendors give a kernel 4 KiB of parameters, of which HIP takes up to 256 bytes for itself.
 * Ours have at most 8 bytes each. */
enum { GRAUPEL_MOST_PARAMETERS = 480, GRAUPEL_BATCH_WORDS = GRAUPEL_MOST_PARAMETERS - 1 };

/* Puts the parameters that do not fit into device memory for the next launch, and returns their
 * address. Kernel number `writer` takes an address and one batch of words, and stores them there.
 * Unlike a copy, its launch holds the values themselves, so a graph can replay it.
 * On failure it returns null, and the caller must return. */
uint64_t *graupel_rt_send_parameters(graupel_worker *worker, int32_t writer, uint64_t *words,
                                     int64_t batches);

/* On HIP the limit along x is lower: at most 2^32 - 1 threads. */
enum { GRAUPEL_MOST_BLOCKS_X = 0x7fffffff, GRAUPEL_MOST_BLOCKS_YZ = 0xffff };

/* The device address of a word that has all bits set until a kernel fails. A thread fails by
 * lowering it, with an atomic unsigned minimum, to
 *
 *     launch << 44 | rank << 12 | site
 *
 * `launch` counts the call's launches, up to 2^20 - 2. Later launches still run: they can tell from
 * the word that another has failed, and then do nothing. `rank` is the number of the iteration in
 * the kernel's grid, up to 2^32 - 1. `site` numbers the library's failures.
 *
 * Two words follow for each of `failure_values`: the iteration, and then the site's values. They
 * are lowered to `rank << 32 | half`, the low half first, so the thread of the lowest rank wins
 * them all without a lock. After those come the `reply_values` of a call that succeeds.
 *
 * Out of memory it returns null, and the caller must return. */
uint64_t *graupel_rt_failure_word(graupel_worker *worker);

enum { GRAUPEL_FAILURE_MESSAGE_BITS = 12, GRAUPEL_FAILURE_LAUNCH_SHIFT = 44 };

#endif
