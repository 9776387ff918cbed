// graupel-run exports this in front of libgomp's own. So it sees the parallel regions of every
// library that it loads, and none has to be built for that.
#include "runtime/bench/Trace.h"

#include <dlfcn.h>

using namespace graupel::runtime;

extern "C" void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) {
  static const auto own = reinterpret_cast<Parallel>(dlsym(RTLD_NEXT, "GOMP_parallel"));
  traceRegion(own, body, data, threads, flags);
}
