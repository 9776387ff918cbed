// The Fortran that gives an untouched entry the ABI of a generated kernel.
#ifndef GRAUPEL_CODEGEN_LIBRARY_BASELINEWRAPPER_H
#define GRAUPEL_CODEGEN_LIBRARY_BASELINEWRAPPER_H

#include "codegen/library/Signature.h"

namespace graupel {

/// The text of a graupel_kernel_run that calls the entry. It takes contiguous arrays.
llvm::Expected<std::string> writeBaselineWrapper(const Signature &signature);

/// A module procedure that gives the wrapper the address of a PRIVATE one, which is number
/// `position` of the signature's procedures. It is valid in free and in fixed form.
std::string writePrivateAccess(const Signature &signature, size_t position);

} // namespace graupel

#endif
