// What bench prints.
#ifndef GRAUPEL_RUNTIME_BENCH_TABLES_H
#define GRAUPEL_RUNTIME_BENCH_TABLES_H

#include "runtime/bench/Measurement.h"

namespace graupel::runtime {

void printWorkload(const Measurement &measurement, const BenchOptions &options);
void printResults(const Measurement &measurement);
/// One row for each configuration and library.
void printSweep(const std::vector<Measurement> &measurements);

} // namespace graupel::runtime

#endif
