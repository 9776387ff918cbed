// The rows of an array that a loop steps through, for prefetching.
#ifndef GRAUPEL_IR_ANALYSIS_STREAMS_H
#define GRAUPEL_IR_ANALYSIS_STREAMS_H

#include "ir/analysis/Dependence.h"

namespace graupel::sdf {

/// The accesses to one container that have the same constant subscripts, such as those to one
/// species. They move through the same memory.
struct Stream {
  Access first;
  /// How many elements beyond `first` the others reach along a dimension, in a direction of 1 or
  /// -1.
  int64_t getLead(unsigned dimension, int64_t direction) const;
  /// The first read that may run although `first` has not, or null.
  mlir::Operation *findSecondPath() const;

  Accesses others;
};

/// In the order of their first accesses, which have subscripts.
llvm::SmallVector<Stream, 0> findStreams(llvm::ArrayRef<Access> accesses);

/// The dimension along which a GPU prefetches for this read: the last whose subscript varies.
unsigned getPrefetchDimension(ReadOp read);

} // namespace graupel::sdf

#endif
