// The Fortran procedures that fill in a graupel_value, one for each type and rank.
#ifndef GRAUPEL_CODEGEN_LIBRARY_FORTRANDESCRIBERS_H
#define GRAUPEL_CODEGEN_LIBRARY_FORTRANDESCRIBERS_H

#include "codegen/library/FortranText.h"

namespace graupel {

std::string describerName(graupel_type type, unsigned rank);

/// Those that the arguments need, as text for FortranText::finish.
std::string writeDescribers(const Signature &signature);

inline int elementBytes(graupel_type type) {
  return type == GRAUPEL_F64 || type == GRAUPEL_I64 ? 8 : 4;
}

} // namespace graupel

#endif
