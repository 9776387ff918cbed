#include "ir/analysis/Footprint.h"

#include "ir/dialect/Iterations.h"

using namespace mlir;
namespace graupel::sdf {

Footprint::Footprint(Operation *op) : fails(mayFail(op)), isSafe(!fails) {
  results.insert_range(op->getResults());
  inputs.insert_range(getInputs(op));
  for (const Access &access : getAccesses(op)) {
    (access.writes ? written : read).insert(access.container);
    isSafe &= access.indices && access.indices->empty();
  }
  op->walk([&](Operation *inner) { isSafe &= !isa<LoopLikeOpInterface>(inner); });
}

void Footprint::add(const Footprint &other) {
  results.insert_range(other.results);
  inputs.insert_range(other.inputs);
  read.insert_range(other.read);
  written.insert_range(other.written);
  fails |= other.fails;
  isSafe &= other.isSafe;
}

static bool intersect(const DenseSet<Value> &a, const DenseSet<Value> &b) {
  return llvm::any_of(a.size() < b.size() ? a : b,
                      [&](Value value) { return a.contains(value) && b.contains(value); });
}

bool Footprint::allowsEarlyStartOf(const Footprint &later) const {
  return (!fails || later.isSafe) && !intersect(results, later.inputs);
}

bool Footprint::sharesStorageWith(const Footprint &other) const {
  return intersect(written, other.read) || intersect(written, other.written) ||
         intersect(read, other.written);
}

} // namespace graupel::sdf
