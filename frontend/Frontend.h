// Fortran to sdf.
#ifndef GRAUPEL_FRONTEND_FRONTEND_H
#define GRAUPEL_FRONTEND_FRONTEND_H

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace graupel {

/// Who owns the public module variables.
enum class ModuleState : uint8_t {
  Unstated, ///< The library if there is an initialiser, with a warning for each; else they are
            ///< refused.
  Host,
  Library
};

struct LiftOptions {
  std::vector<std::string> sources; ///< In any order.
  std::vector<std::string> defines; ///< NAME or NAME=VALUE.
  std::vector<std::string> includeDirs;
  std::string entry;               ///< May be empty where there is one candidate.
  std::vector<std::string> guards; ///< NAME=[!]WHERE.
  std::vector<std::string> inits;  ///< The procedures that set module variables, in order.
  ModuleState moduleState = ModuleState::Unstated;
  std::vector<std::string> ignoredCalls; ///< Procedures whose calls are left out.
  std::vector<std::string> failingCalls; ///< Procedures whose calls end the run with an error.
};

/// The sources, each after those that define the modules that it uses.
mlir::FailureOr<std::vector<std::string>> sortFortranSources(const LiftOptions &options,
                                                             mlir::MLIRContext &context);

/// Returns a module with one normalised program, or null after reporting every refusal.
mlir::OwningOpRef<mlir::ModuleOp> liftFortran(const LiftOptions &options,
                                              mlir::MLIRContext &context);

} // namespace graupel

#endif
