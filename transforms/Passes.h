// The sdf-to-sdf passes. Passes.td describes them.
#ifndef GRAUPEL_TRANSFORMS_PASSES_H
#define GRAUPEL_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace graupel::sdf {
#define GEN_PASS_DECL
#include "transforms/Passes.h.inc"

/// Makes the passes known to pipelines and command lines.
void registerSdfPasses();
} // namespace graupel::sdf

#endif
