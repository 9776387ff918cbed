#include "frontend/memory/Descriptors.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Where the subscripts are not constant, asks for a loop to be unrolled so that they become so.
std::optional<Slot> Descriptors::getSlot(const Variable &variable) {
  Slot slot{variable.object, {}};
  for (Value subscript : locate(emit, variable.view, {})) {
    if (std::optional<int64_t> known = getConstant(subscript)) {
      slot.second.push_back(*known);
      continue;
    }
    path.requestUnrolling();
    refusals.add(
        "which '" + variable.object->name +
        "' is meant is known only at run time; subscript an array of pointers or allocatables "
        "with constants, or in a short loop with constant bounds");
    return std::nullopt;
  }
  return slot;
}

Symbol Descriptors::getTarget(const Variable &descriptor) {
  std::optional<Slot> slot = getSlot(descriptor);
  if (!slot)
    return Opaque();
  if (std::shared_ptr<const Symbol> target = path.recall(*slot))
    return *target;
  return Opaque{"the storage of '" + descriptor.object->name +
                "' is known only at run time; ALLOCATE it or point it at its target once, outside "
                "any IF or loop that does not also hold its uses"};
}

void Descriptors::setTarget(const Variable &descriptor, const Symbol &target) {
  descriptor.object->written = true;
  if (!descriptor.object->objection.empty())
    refusals.add(descriptor.object->objection);
  else if (std::optional<Slot> slot = getSlot(descriptor))
    path.remember(*slot, target);
}

/// Descriptors in a long array, or one of run-time size, stay unknown until they are set.
void Descriptors::nullify(const Variable &descriptors) {
  constexpr int64_t kMaxCount = 256;
  int64_t count = 1;
  for (Value extent : descriptors.extents)
    count = std::min(count * getConstant(extent).value_or(0), kMaxCount);
  for (int64_t offset = 0; offset < count; ++offset)
    setTarget(descriptors.getRank() == 0
                  ? descriptors
                  : getElement(emit, descriptors,
                               delinearize(emit, emit.index(offset), descriptors.extents)),
              Null());
}

void Descriptors::invalidatePointers(const Variable &array, StringRef name) {
  for (const auto &[slot, fact] : path.getFacts())
    if (const auto *pointee = std::get_if<Variable>(fact.contents.get());
        pointee && pointee->object == array.object)
      path.remember(
          slot, Opaque{"'" + slot.first->name + "' points into '" + name.str() +
                       "', which an assignment may have moved; assign to a section, as in (:)"});
}
