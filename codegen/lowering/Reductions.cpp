#include "codegen/lowering/Reductions.h"

#include "ir/analysis/Dependence.h"

using namespace mlir;

namespace graupel::lowering {

llvm::MapVector<Value, SmallVector<Operation *>> findAccumulations(sdf::MapOp map) {
  llvm::MapVector<Value, SmallVector<Operation *>> sites;
  map.walk([&](Operation *op) {
    Value container;
    if (auto write = dyn_cast<sdf::WriteOp>(op); write && write.getReduction())
      container = write.getContainer();
    else if (auto append = dyn_cast<sdf::AppendOp>(op))
      container = append.getCount();
    if (container && !sdf::Loop(map).defines(container))
      sites[container].push_back(op);
  });
  return sites;
}

bool areSeparatedBy(ArrayRef<Operation *> sites, sdf::MapOp map, unsigned dimension) {
  if (!llvm::all_of(sites, llvm::IsaPred<sdf::WriteOp>))
    return false;
  sdf::Accesses accesses = sdf::getAccesses(sites);
  if (llvm::all_of(accesses, [](const sdf::Access &one) { return hasOrderedReduction(one); })) {
    SmallVector<sdf::Order> orders;
    for (unsigned d = 0; d <= dimension; ++d)
      orders.push_back({{map, d}, {map, d}, d < dimension ? sdf::Order::Same : sdf::Order::Later});
    return !findHazard(accesses, accesses, map->getBlock(), orders);
  }
  // The analysis sees no hazard in updates that commute, but these are not atomic.
  return llvm::any_of(
      llvm::seq(cast<sdf::WriteOp>(sites.front()).getIndices().size()), [&](size_t position) {
        return llvm::all_of(sites, [&](Operation *site) {
          return cast<sdf::WriteOp>(site).getIndices()[position] == map.getIndices()[dimension];
        });
      });
}

bool areSeparated(ArrayRef<Operation *> sites, sdf::MapOp map) {
  return llvm::all_of(llvm::seq(map.getRank()),
                      [&](unsigned d) { return areSeparatedBy(sites, map, d); });
}

} // namespace graupel::lowering
