// The Fortran that gives an untouched entry the ABI of a generated kernel.
#ifndef GRAUPEL_CODEGEN_LIBRARY_BASELINEWRAPPER_H
#define GRAUPEL_CODEGEN_LIBRARY_BASELINEWRAPPER_H

#include "codegen/library/Signature.h"

namespace graupel {

/// The text of a graupel_kernel_run that calls the entry. It takes contiguous arrays.
std::string writeBaselineWrapper(const Signature &signature);

} // namespace graupel

#endif
