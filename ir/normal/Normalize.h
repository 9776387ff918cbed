// The normal form: the state in which the front end and every pass leave a program.
#ifndef GRAUPEL_IR_NORMAL_NORMALIZE_H
#define GRAUPEL_IR_NORMAL_NORMALIZE_H

#include "ir/dialect/Loop.h"

namespace graupel::sdf {

/// Applies the steps below until none changes anything, and fingerprints new guards. All of them
/// keep every result to the bit.
void normalize(mlir::ModuleOp module);

/// Folds, and removes dead and repeated operations and repeated reads.
void simplify(mlir::Operation *root);

/// Replaces each read of an element whose value is at hand. This and the steps below return
/// whether they changed anything.
bool forwardReads(mlir::Operation *root);

/// Turns scalar transients into SSA values, which scans then carry.
bool promoteScalars(mlir::Operation *root);

/// Stops scans from carrying values that no condition lets anything observe.
bool dropUnobservedCarries(mlir::Operation *root);

/// Moves transients into the innermost loops across whose iterations they hold no value.
bool privatizeTransients(mlir::Operation *root);

/// Turns scans whose iterations are independent into maps.
bool findMaps(mlir::Operation *root);

/// Why a scan cannot be a map, or "" if it can.
std::string explainSequential(ScanOp scan);

/// Gives each guard that lacks one a hash of its condition.
void fingerprintGuards(mlir::ModuleOp module);

} // namespace graupel::sdf

#endif
