// Where the elements of a container lie.
#ifndef GRAUPEL_CODEGEN_LOWERING_LAYOUT_H
#define GRAUPEL_CODEGEN_LOWERING_LAYOUT_H

#include "mlir/IR/BuiltinTypeInterfaces.h"

namespace graupel::lowering {

/// `Value` is the back end's own: LLVM's for a processor, and MLIR's for a GPU.
template <typename Value>
struct Layout {
  Value base{};
  llvm::SmallVector<Value, 4> extents;
  llvm::SmallVector<Value, 4> strides; ///< In elements.

  /// Packs the elements with the first dimension fastest, and returns how many there are.
  /// `getExtent` gives the next `?` of the shape, and `grow` the size with one more dimension.
  Value pack(llvm::ArrayRef<int64_t> shape, llvm::function_ref<Value(int64_t)> constant,
             llvm::function_ref<Value()> getExtent,
             llvm::function_ref<Value(Value size, Value extent)> grow) {
    Value size = constant(1);
    for (int64_t declared : shape) {
      extents.push_back(mlir::ShapedType::isStatic(declared) ? constant(declared) : getExtent());
      strides.push_back(size);
      size = grow(size, extents.back());
    }
    return size;
  }
};

} // namespace graupel::lowering

#endif
