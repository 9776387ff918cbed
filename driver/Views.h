// Views of a program for people.
#ifndef GRAUPEL_DRIVER_VIEWS_H
#define GRAUPEL_DRIVER_VIEWS_H

#include "ir/dialect/Ops.h"

namespace graupel {

/// The loop nest as short pseudo-code. With `explain`, each scan says why it is sequential.
void printLoops(sdf::ProgramOp program, bool explain, llvm::raw_ostream &out);

/// The dataflow between containers and states, in Graphviz's language.
void printDataflow(sdf::ProgramOp program, llvm::raw_ostream &out);

/// A loop's kind, label and ranges, such as `map "i.1" i = 1..n`.
std::string describeLoop(mlir::Operation *loop);

} // namespace graupel

#endif
