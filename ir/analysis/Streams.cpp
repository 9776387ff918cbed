#include "ir/analysis/Streams.h"

#include "ir/analysis/Linear.h"

#include <map>

using namespace mlir;
namespace graupel::sdf {

int64_t Stream::getLead(unsigned dimension, int64_t direction) const {
  int64_t lead = 0;
  for (const Access &other : others) {
    // A neighbour is often clamped to the array's end, as in `min(k + 1, n)`.
    SmallVector<Value, 2> reaches = {(*other.indices)[dimension]};
    Linear subscript = Linear::of(reaches.front());
    if (Operation *clamp =
            subscript.terms.size() == 1 ? subscript.terms.front().first.getDefiningOp() : nullptr;
        isa_and_present<arith::MinSIOp, arith::MaxSIOp>(clamp))
      reaches.assign(clamp->operand_begin(), clamp->operand_end());
    for (Value reach : reaches)
      lead = std::max(lead, direction *
                                constantDifference(reach, (*first.indices)[dimension]).value_or(0));
  }
  return lead;
}

Operation *Stream::findSecondPath() const {
  for (const Access &other : others)
    if (other.reads && !first.op->getBlock()->findAncestorOpInBlock(*other.op))
      return other.op;
  return nullptr;
}

SmallVector<Stream, 0> findStreams(ArrayRef<Access> accesses) {
  SmallVector<Stream, 0> streams;
  std::map<std::pair<const void *, std::vector<std::optional<int64_t>>>, size_t> places;
  for (const Access &access : accesses) {
    std::vector<std::optional<int64_t>> constants;
    for (Value subscript : *access.indices)
      constants.push_back(Linear::of(subscript).asConstant());
    auto [place, isNew] =
        places.try_emplace({access.container.getAsOpaquePointer(), constants}, streams.size());
    if (isNew)
      streams.push_back({access, {}});
    else
      streams[place->second].others.push_back(access);
  }
  return streams;
}

unsigned getPrefetchDimension(ReadOp read) {
  unsigned dimension = read.getIndices().size() - 1;
  while (dimension > 1 && Linear::of(read.getIndices()[dimension]).asConstant())
    --dimension;
  return dimension;
}

} // namespace graupel::sdf
