// How passes choose what to transform, and what they say when they cannot.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_APPLY_H
#define GRAUPEL_TRANSFORMS_SUPPORT_APPLY_H

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"
#include "ir/normal/Normalize.h"
#include "transforms/Passes.h"

namespace graupel::sdf {

/// The outcome of trying a transformation on one loop. Unless it is done, the IR is untouched.
struct Attempt {
  enum Kind : uint8_t { Done, Unsuited, Illegal };
  static Attempt done() { return {Done, ""}; }
  /// There is nothing here to transform.
  static Attempt unsuited(const llvm::Twine &reason) { return {Unsuited, reason.str()}; }
  static Attempt illegal(const llvm::Twine &reason) { return {Illegal, reason.str()}; }
  explicit operator bool() const { return kind == Done; }

  Kind kind;
  std::string reason;
};

/// With a label, transforms that loop or fails with "cannot VERB loop 'label': reason". Without,
/// transforms loops until none is left, and says why if there was none. Loops are of rank 1 when
/// `transform` sees them, and it erases nothing before its loop, except with `changesParent` the
/// loop directly around. Ends in the normal form.
mlir::LogicalResult applyToLoops(mlir::ModuleOp module, llvm::StringRef label, llvm::StringRef verb,
                                 llvm::function_ref<Attempt(Loop)> transform,
                                 bool changesParent = false);

/// Replaces each map of higher rank with nested maps. Returns whether there was any.
bool nestMaps(mlir::ModuleOp module);

/// Normalises if something has changed, and otherwise remarks that the pass did nothing.
void finishPass(mlir::ModuleOp module, bool changed, llvm::StringRef pass, llvm::StringRef why);

/// Whether fast math is allowed; if not, remarks that the pass does nothing.
bool checkFastMath(mlir::ModuleOp module, llvm::StringRef pass);

} // namespace graupel::sdf

#endif
