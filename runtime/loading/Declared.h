// What follows for a binding from a library's own declarations.
#ifndef GRAUPEL_RUNTIME_LOADING_DECLARED_H
#define GRAUPEL_RUNTIME_LOADING_DECLARED_H

#include "runtime/loading/Binding.h"

namespace graupel::runtime {

/// The value of a scalar that bounds the columns, or that is an extent of a field; as --set would
/// spell it. Empty for any other.
std::string inferSetting(const Notes &notes, const Binding &binding, size_t index);

/// The shape of an explicit-shape array, once the scalars have their values.
std::optional<std::vector<int64_t>> findDeclaredShape(const Notes &notes, const Binding &binding,
                                                      size_t index);

/// Whether the columns that the compiler found are those of the binding, and all outputs have them.
bool hasDeclaredColumns(const Notes &notes, const Binding &binding);

} // namespace graupel::runtime

#endif
