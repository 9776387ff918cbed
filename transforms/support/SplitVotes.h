// Lets each column decide for itself what a total over all columns has decided.
#ifndef GRAUPEL_TRANSFORMS_SUPPORT_SPLITVOTES_H
#define GRAUPEL_TRANSFORMS_SUPPORT_SPLITVOTES_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// Where that keeps all results, makes a vote (ir/analysis/Votes.h) and the work that it decides on
/// one map over the columns. All maps must be of rank 1. Returns whether anything has changed.
bool splitVotes(ProgramOp program);

} // namespace graupel::sdf

#endif
