// Touching an array element outside the conditions that the source puts around it. Such an element
// need not exist: a mask may be all that keeps its subscripts in range.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_SPECULATION_H
#define GRAUPEL_TRANSFORMS_SUPPORT_SPECULATION_H

#include "ir/analysis/Dependence.h"

namespace graupel::sdf {

/// Whether the element may be read and written back around `loop`, provided that it exists.
/// Its subscripts must not come from data, and no scalar argument may switch the access off.
bool canSpeculate(const Access &access, Loop loop);

/// Whether the argument's `sdf.expect`s show that the element exists whenever `loop` has an
/// iteration, whatever the conditions between the loop and the access.
bool isCheckedAtEntry(const Access &access, Loop loop);

} // namespace graupel::sdf

#endif
