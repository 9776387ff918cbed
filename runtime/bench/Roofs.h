// The two limits of a roofline, as this machine reaches them.
#ifndef GRAUPEL_RUNTIME_BENCH_ROOFS_H
#define GRAUPEL_RUNTIME_BENCH_ROOFS_H

#include "runtime/loading/Device.h"
#include "runtime/support/Team.h"

namespace graupel::runtime {

/// In bytes and in operations a second. A multiply-add is two operations.
struct Roofs {
  double bandwidth = 0;
  double peak = 0; ///< 0 if it is not known.
};

/// Of all threads of all ranks, which must call this together. Each team is measured once.
Roofs measureProcessors(Team &team, bool single);

/// 0 on a device that does not run PTX.
double measurePeak(const Device &device, bool single);

} // namespace graupel::runtime

#endif
