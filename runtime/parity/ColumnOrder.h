// Tests the promise of --assume-parallel: that no column depends on another.
#ifndef GRAUPEL_RUNTIME_PARITY_COLUMNORDER_H
#define GRAUPEL_RUNTIME_PARITY_COLUMNORDER_H

#include "runtime/loading/Binding.h"

namespace graupel::runtime {

/// The variables and labels of the loops that the user vouched for, from the library's schedule.
std::vector<std::string> getAssumedLoops(const Library &library);

/// Whether there are at least two columns to exchange.
bool canPermute(const Binding &binding);

/// Makes one step on the input, and one on the same columns in another order. Returns the results
/// that then differ by more than rounding.
std::vector<std::string> findOrderDependence(const Library &library, const Binding &binding);

/// Whether calls on thirds of the columns give the results of one call on all. An output
/// without columns, such as an error code, must be the same in each.
bool survivesSplitting(const Library &library, const Binding &binding);

} // namespace graupel::runtime

#endif
