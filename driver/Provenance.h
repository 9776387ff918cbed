// The files that a build reads, as the IR, a debugger and make need to know them.
#ifndef GRAUPEL_DRIVER_PROVENANCE_H
#define GRAUPEL_DRIVER_PROVENANCE_H

#include "driver/Driver.h"

namespace graupel {

/// Gives a module that has just been loaded the hashes of its Fortran files, and its manifest.
mlir::LogicalResult recordProvenance(mlir::ModuleOp module, const Request &request);

/// Asks the back ends for line tables, and tells them where the sources are.
void requestLineTables(mlir::ModuleOp module, const Request &request);

/// Every file that has been read so far, without repeats.
std::vector<std::string> listInputs(const Request &request);

/// A rule for make or Ninja, by which the output depends on the inputs.
void printDependencies(const Request &request, llvm::raw_ostream &out);

} // namespace graupel

#endif
