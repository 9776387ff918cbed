#include "frontend/intrinsics/Allocations.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol Allocations::call(StringRef name, fir::CallOp op) {
  auto argument = [&](unsigned position) { return op.getArgs()[position]; };
  std::optional<Variable> descriptor = operands.getVariable(argument(0));
  if (!descriptor)
    return Opaque();
  Shape &bounds = pending[descriptor->object];
  if (name == "SetBounds") {
    bounds.lowers.push_back(operands.getIndex(argument(2)));
    bounds.extents.push_back(
        emit.clamp(emit.place(operands.getIndex(argument(3)), bounds.lowers.back())));
    return Null();
  }
  if (name == "ApplyMold") {
    std::optional<Variable> mold = operands.getVariable(argument(1));
    bounds = mold ? Shape{mold->lowers, mold->extents} : Shape();
    return Null();
  }
  if (name.starts_with("Deallocate")) {
    assignments.store(Null(), *descriptor);
    return emit.number(emit.getI32Type(), 0);
  }
  if (name != "Allocate" && name != "AllocateSource")
    return refusals.add("this use of the pointer or allocatable '" + descriptor->name +
                        "' is not supported; use a plain ALLOCATE or pointer assignment");

  Value address = skipConversions(argument(0));
  Type type = hlfir::getFortranElementOrSequenceType(address.getType());
  auto array = dyn_cast<fir::SequenceType>(type);
  // Explicit bounds follow those of the mold, and replace them.
  size_t rank = array ? array.getDimension() : 0;
  Shape shape = std::exchange(bounds, {});
  if (shape.extents.size() < rank)
    return refusals.add("the shape of '" + descriptor->name + "' is not known; give its bounds");
  Variable storage = memory.allocateOnHeap(descriptor->name, fir::unwrapSequenceType(type),
                                           Values(ArrayRef(shape.extents).take_back(rank)));
  storage.lowers = Values(ArrayRef(shape.lowers).take_back(rank));
  if (name == "AllocateSource")
    assignments.assign(operands.get(argument(1)), storage);
  else if (auto record = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type)))
    constants.initializeRecord(storage, record, op);
  assignments.store(storage, *descriptor);
  return emit.number(emit.getI32Type(), 0);
}
