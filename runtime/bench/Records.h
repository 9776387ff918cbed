// What bench writes. docs/running.md and docs/tracking.md describe the two formats.
#ifndef GRAUPEL_RUNTIME_BENCH_RECORDS_H
#define GRAUPEL_RUNTIME_BENCH_RECORDS_H

#include "runtime/bench/Measurement.h"

namespace graupel::runtime {

/// Writes the file of --json, and a record in TALP's format for each result.
void record(const std::vector<Measurement> &measurements, const BenchOptions &options,
            Recorder &recorder);

} // namespace graupel::runtime

#endif
