// The rewrites behind --profile. docs/profiling.md says what they are for.
//
// All but the last turn a copy of the program into a *probe*: a program with further arguments,
// which graupel-run knows by these names. Each returns the notes that explain those arguments.
#ifndef GRAUPEL_CODEGEN_PROFILE_INSTRUMENT_H
#define GRAUPEL_CODEGEN_PROFILE_INSTRUMENT_H

#include "codegen/Target.h"
#include "ir/dialect/Loop.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

namespace graupel::profile {

/// On a module: its library says when each kernel begins and ends.
inline constexpr llvm::StringLiteral kMarksAttr = "sdf.marks";

struct Phases {
  llvm::json::Array phases; ///< The name and the place of each.
  llvm::json::Array locals; ///< The names of `graupel_local_1` and so on.
};

/// Makes a call run one of the source's loop nests, the one that `graupel_phase` numbers from 1.
/// The local arrays that pass between them become arguments. Phase 0 writes their extents into the
/// columns of `graupel_extents`.
Phases splitPhases(sdf::ProgramOp program);

/// Adds to `graupel_branches[1, n]` each time that condition n fails, and to `[2, n]` if it holds.
mlir::FailureOr<llvm::json::Array> countBranches(sdf::ProgramOp program);

struct Work {
  llvm::json::Array kernels; ///< The name, the place and the lanes of each.
  llvm::json::Array stamps;  ///< The extents of `graupel_stamps`, which is scratch memory.
};

/// Makes a scheduled program sequential, and has it add up in the columns of `graupel_work` what
/// each kernel would do on `target`. The last column is for all that lies outside the kernels.
mlir::FailureOr<Work> countWork(sdf::ProgramOp program, const Target &target);

/// Calls graupel_rt_mark around each threaded map and each launch of unoptimised code.
void markKernels(llvm::Module &code);

/// Adds an array that a probe reads and writes.
mlir::Value addArray(sdf::ProgramOp program, const llvm::Twine &name, llvm::ArrayRef<int64_t> shape,
                     mlir::Type element);

/// "file.f90:12", or "".
std::string getPlace(mlir::Operation *op);

/// A note's text, which may come from any source.
inline std::string asText(llvm::StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

} // namespace graupel::profile

#endif
