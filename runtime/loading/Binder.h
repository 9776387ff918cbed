// Finds a library's arguments among the variables of an input.
#ifndef GRAUPEL_RUNTIME_LOADING_BINDER_H
#define GRAUPEL_RUNTIME_LOADING_BINDER_H

#include "runtime/loading/Binding.h"

namespace graupel::runtime {

Binding bindVariables(const Library &library, const Input &input, const BindingOptions &options);

} // namespace graupel::runtime

#endif
