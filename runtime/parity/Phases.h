// Compares two builds phase by phase, each time on identical input.
#ifndef GRAUPEL_RUNTIME_PARITY_PHASES_H
#define GRAUPEL_RUNTIME_PARITY_PHASES_H

#include "runtime/parity/Standard.h"

namespace graupel::runtime {

/// Adds the phases of a trial that has not yet stepped, if its library has any. They are held to
/// those of `other` if it has the same ones, and else to the library's own source.
void judgePhases(const Trial &trial, const Trial *other, const Standard &whole, Evidence &evidence);

} // namespace graupel::runtime

#endif
