#include "ir/analysis/Dependence.h"

#include "ir/analysis/Constraints.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {

static std::optional<Access> getAccess(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto read = dyn_cast<ReadOp>(op))
    return Access{op, use.get(), read.getIndices(), true, false};
  if (auto write = dyn_cast<WriteOp>(op))
    return Access{op, use.get(), write.getIndices(), write.getReduction().has_value(), true};
  if (isa<ExtentOp, ExpectOp, ShapeOp>(op))
    return std::nullopt;
  auto argument = dyn_cast<BlockArgument>(use.get());
  auto program = dyn_cast<ProgramOp>(use.get().getParentBlock()->getParentOp());
  bool isInput = argument && program && program.getIntent(argument.getArgNumber()) == Intent::In;
  return Access{op, use.get(), std::nullopt, true, !isInput};
}

Accesses getAccesses(Operation *op) {
  Accesses accesses;
  op->walk([&](Operation *inner) {
    for (OpOperand &use : inner->getOpOperands())
      if (isa<ArrayType>(use.get().getType()) &&
          !op->isAncestor(use.get().getParentBlock()->getParentOp()))
        if (std::optional<Access> access = getAccess(use))
          accesses.push_back(*access);
  });
  return accesses;
}

Accesses getAccesses(ArrayRef<Operation *> ops) {
  Accesses accesses;
  for (Operation *op : ops)
    accesses.append(getAccesses(op));
  return accesses;
}

Accesses getAccessesTo(Value container) {
  Accesses accesses;
  for (OpOperand &use : container.getUses())
    if (std::optional<Access> access = getAccess(use))
      accesses.push_back(*access);
  return accesses;
}

bool writesTo(Operation *op, Value container) {
  return llvm::any_of(getAccessesTo(container), [&](const Access &access) {
    return access.writes && op->isAncestor(access.op);
  });
}

bool mayFail(Operation *op) {
  llvm::SetVector<Operation *> reached;
  reached.insert(op);
  bool fails = false;
  for (unsigned next = 0; next < reached.size() && !fails; ++next)
    reached[next]->walk([&](Operation *inner) {
      fails |= isa<FailOp>(inner);
      if (auto call = dyn_cast<func::CallOp>(inner))
        reached.insert(SymbolTable::lookupNearestSymbolFrom(call, call.getCalleeAttr()));
    });
  return fails;
}

static std::string describeAccess(const Access &access) {
  std::string text = !access.writes ? "read" : access.reads ? "updated" : "written";
  if (auto line = access.op->getLoc()->findInstanceOf<FileLineColLoc>())
    text += " at line " + std::to_string(line.getLine());
  return text;
}

std::string Hazard::describe() const {
  return "'" + getName(first.container).str() + "' is " + describeAccess(first) + " and " +
         describeAccess(second);
}

static std::optional<Reduction> getReduction(const Access &access) {
  auto write = dyn_cast<WriteOp>(access.op);
  return write ? write.getReduction() : std::nullopt;
}

bool hasOrderedReduction(ArrayRef<Access> accesses) {
  return llvm::any_of(accesses, [](const Access &access) {
    return getReduction(access) == Reduction::Add &&
           isa<FloatType>(getArrayType(access.container).getElementType());
  });
}

bool isAtLoopIndices(const Access &access, Operation *loop) {
  return access.indices && llvm::all_of(*access.indices, [&](Value subscript) {
           return llvm::all_of(Linear::of(subscript).terms, [&](const Linear::Term &term) {
             Loop owner = Loop::ofIndex(term.first);
             return !Loop(loop).defines(term.first) || (owner && !owner.isMap());
           });
         });
}

static bool commute(const Access &a, const Access &b) {
  if (!a.writes && !b.writes)
    return true;
  if (isa<AppendOp>(a.op) && isa<AppendOp>(b.op))
    return true;
  return getReduction(a) && getReduction(a) == getReduction(b) && !hasOrderedReduction(a);
}

static void addOrder(Constraints &system, const Order &order) {
  Constraints::Row first = system.row(order.first.index(), 0);
  Constraints::Row second = system.row(order.second.index(), 1);
  switch (order.kind) {
  case Order::Same:
    return system.addZero(first - second);
  case Order::Different:
    return system.addAnyOf({{first - second - 1}, {second - first - 1}});
  case Order::Earlier:
    return system.addAfter(second, first, system.row(order.first.step(), 0), order.distance);
  case Order::Later:
    return system.addAfter(first, second, system.row(order.first.step(), 0), order.distance);
  }
}

static bool mayMeet(const Access &a, const Access &b, Block *block, ArrayRef<Order> orders,
                    bool withPaths) {
  Constraints system(block);
  if (a.indices && b.indices)
    for (auto [first, second] : llvm::zip_equal(*a.indices, *b.indices)) {
      Constraints::Row row = system.row(first, 0);
      system.addZero(row - system.row(second, 1));
    }
  for (const Order &order : orders)
    addOrder(system, order);
  if (withPaths) {
    system.addPath(a.op, 0);
    system.addPath(b.op, 1);
  }
  return !system.isContradictory();
}

/// For each container, its accesses in groups that are alike but for their place.
using Groups = llvm::MapVector<Value, SmallVector<SmallVector<const Access *>>>;

static Groups group(ArrayRef<Access> accesses) {
  Groups groups;
  for (const Access &access : accesses) {
    auto &ofContainer = groups[access.container];
    auto *alike = llvm::find_if(ofContainer, [&](ArrayRef<const Access *> members) {
      const Access &other = *members.front();
      return access.op->getName() == other.op->getName() &&
             getReduction(access) == getReduction(other) &&
             (!access.indices || llvm::equal(*access.indices, *other.indices));
    });
    (alike == ofContainer.end() ? ofContainer.emplace_back() : *alike).push_back(&access);
  }
  return groups;
}

/// Subscripts alone settle most pairs of groups; only then are the conditions on each access read.
static std::optional<Hazard> findBetween(ArrayRef<const Access *> first,
                                         ArrayRef<const Access *> second, Block *block,
                                         ArrayRef<Order> orders) {
  if (commute(*first.front(), *second.front()) ||
      !mayMeet(*first.front(), *second.front(), block, orders, /*withPaths=*/false))
    return std::nullopt;
  for (const Access *a : first)
    for (const Access *b : second)
      if (mayMeet(*a, *b, block, orders, /*withPaths=*/true))
        return Hazard{*a, *b};
  return std::nullopt;
}

std::optional<Hazard> findHazard(ArrayRef<Access> first, ArrayRef<Access> second, Block *block,
                                 ArrayRef<Order> orders) {
  Groups seconds = group(second);
  for (auto &[container, firsts] : group(first))
    for (ArrayRef<const Access *> a : firsts)
      for (ArrayRef<const Access *> b : seconds[container])
        if (std::optional<Hazard> hazard = findBetween(a, b, block, orders))
          return hazard;
  return std::nullopt;
}

std::optional<Hazard> findCarriedHazard(Loop loop) {
  Accesses accesses = getAccesses(*loop);
  // A map keeps the order of a sum, provided that nothing else touches it.
  llvm::erase_if(accesses, [&, all = accesses](const Access &access) {
    return hasOrderedReduction(access) && llvm::all_of(all, [&](const Access &other) {
             return other.container != access.container || hasOrderedReduction(other);
           });
  });
  return findHazard(accesses, accesses, loop->getBlock(), Order{loop, loop, Order::Later});
}

} // namespace graupel::sdf
