// Where the arguments of a program have their columns, whether or not those are independent.
#ifndef GRAUPEL_CODEGEN_LIBRARY_COLUMNLAYOUT_H
#define GRAUPEL_CODEGEN_LIBRARY_COLUMNLAYOUT_H

#include "codegen/library/Columns.h"

namespace graupel {

/// There are no cuts unless every array that is written has the columns, and their number is a
/// scalar argument or an extent.
Columns locateColumns(sdf::ProgramOp program);

} // namespace graupel

#endif
