// The file that a run writes: CF, on the input's coordinates, with its provenance.
#ifndef GRAUPEL_RUNTIME_FILES_RESULTS_H
#define GRAUPEL_RUNTIME_FILES_RESULTS_H

#include "runtime/loading/State.h"

namespace graupel::runtime {

struct Provenance {
  const Library &library;
  const Input &input;
  int64_t steps;
  std::string commandLine;
};

/// Defines a variable for each written argument, and writes all the rest.
void defineResults(NetcdfFile &file, const Binding &binding, const Provenance &provenance);

/// Writes a state whose first column is `first`. Returns how many values are not finite.
int64_t writeResults(const NetcdfFile &file, const Binding &binding, const State &state,
                     int64_t first);

} // namespace graupel::runtime

#endif
