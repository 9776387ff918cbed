#include "frontend/lifter/ArrayStatements.h"

#include "frontend/lifter/Interpreter.h"
#include "frontend/memory/Overlap.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol ArrayStatements::defineElemental(hlfir::ElementalOp op) {
  // An expression has one number for each element, so one of COMPLEX values is stored.
  if (Type element = hlfir::getFortranElementType(op.getType());
      getPartType(element) && !operands.getFrame().isMasked) {
    Variable stored =
        memory.allocate("tmp", element, std::get<Shape>(operands.get(op.getShape())).extents);
    control.forEach("tmp", stored.extents, stored.origins, [&](ArrayRef<Value> places) {
      for (auto [index, place] : llvm::zip(op.getIndices(), places))
        operands.set(index, place);
      interpreter.runOperations(*op.getBody());
      if (!path.isDead())
        assignments.assign(operands.get(op.getBody()->getTerminator()->getOperand(0)),
                           getElement(emit, stored, Values(places)));
    });
    return stored;
  }
  Expression result;
  result.element = getScalarType(hlfir::getFortranElementType(op.getType()));
  if (!result.element) {
    Opaque opaque{"an array expression must be numeric or logical; write a DO loop"};
    return op.isOrdered() ? refusals.add(opaque.objection) : opaque;
  }
  result.extents = std::get<Shape>(operands.get(op.getShape())).extents;
  result.origins.assign(result.extents.size(), emit.index(1));
  result.at = [this, op, owner = &operands.getFrame(),
               element = result.element](ArrayRef<Value> places) mutable {
    auto scope = operands.enter(*owner);
    for (auto [index, place] : llvm::zip(op.getIndices(), places))
      operands.set(index, place);
    interpreter.runOperations(*op.getBody());
    return path.isDead() ? emit.poison(element)
                         : operands.getScalar(op.getBody()->getTerminator()->getOperand(0));
  };
  // An impure function must run once for each element, in order. A WHERE does that itself.
  return op.isOrdered() && !operands.getFrame().isMasked ? assignments.materialize(result) : result;
}

Symbol ArrayStatements::runYielding(Region &region) {
  interpreter.runOperations(region.front());
  Operation *end = &region.front().back();
  if (isa<hlfir::YieldOp>(end))
    return operands.get(end->getOperand(0));

  // The target of an assignment has a vector subscript. One element shows whose it is.
  auto scatter = cast<hlfir::ElementalAddrOp>(end);
  auto address = [this, scatter](ArrayRef<Value> places) mutable {
    for (auto [index, place] : llvm::zip(scatter.getIndices(), places))
      operands.set(index, place);
    return memory.getVariable(runYielding(scatter.getBody()));
  };
  const auto *shape = std::get_if<Shape>(&operands.get(scatter.getShape()));
  if (!shape)
    return operands.get(scatter.getShape());
  Path::Checkpoint before = path.save();
  std::optional<Variable> sample = address(Values(shape->extents.size(), emit.index(1)));
  path.restore(std::move(before));
  if (!sample)
    return Opaque();
  Variable target = viewAll(emit, sample->object, shape->extents);
  target.writeGuard = sample->writeGuard;
  target.isScattered = true;
  target.view.vectorSubscripts = [this, address](ArrayRef<Value> places) mutable {
    std::optional<Variable> element = address(places);
    return element ? locate(emit, element->view, {}) : Values();
  };
  return target;
}

void ArrayStatements::runMaskedAssignment(hlfir::RegionAssignOp op, const Expression *mask) {
  if (!op.getUserDefinedAssignment().empty()) {
    // It is a call that takes both sides.
    Symbol right = runYielding(op.getRhsRegion());
    Symbol left = runYielding(op.getLhsRegion());
    const auto *from = std::get_if<Variable>(&right);
    const auto *to = std::get_if<Variable>(&left);
    // The right side is passed as if in parentheses.
    if (from && to && mayShare(*from->object, *to->object))
      right = assignments.duplicate(
          *from, hlfir::getFortranElementType(op.getUserAssignmentRhs().getType()));
    operands.set(op.getUserAssignmentRhs(), std::holds_alternative<Expression>(right)
                                                ? assignments.materialize(right)
                                                : right);
    operands.set(op.getUserAssignmentLhs(), left);
    if (mask || hlfir::getFortranElementOrSequenceType(op.getUserAssignmentLhs().getType()) !=
                    hlfir::getFortranElementOrSequenceType(
                        op.getLhsRegion().front().back().getOperand(0).getType()))
      refusals.add("an elemental defined assignment is not supported; write a DO loop");
    else
      interpreter.runOperations(op.getUserDefinedAssignment().front());
    return;
  }
  llvm::SaveAndRestore scope(operands.getFrame().isMasked, mask != nullptr);
  Symbol value = runYielding(op.getRhsRegion());
  if (std::optional<Variable> target = memory.getVariable(runYielding(op.getLhsRegion())))
    assignments.assign(value, *target, mask);
}

/// The mask is stored, because the assignments may change what it was computed from.
void ArrayStatements::runWhere(Region &maskRegion, Region &body, const Expression *outer) {
  std::optional<Expression> taken = outer ? std::optional(*outer) : std::nullopt;
  std::optional<Expression> left;
  if (!maskRegion.empty()) {
    llvm::SaveAndRestore scope(operands.getFrame().isMasked, outer != nullptr);
    std::optional<Expression> condition = memory.getExpression(runYielding(maskRegion));
    if (!condition)
      return;
    Variable stored = memory.allocate("where", emit.getI1Type(), condition->extents);
    if (outer)
      assignments.assign(emit.boolean(false), stored);
    assignments.assign(*condition, stored, outer);
    taken = left = memory.getExpression(stored);
    if (!left)
      return;
    left->at = [this, stored, outer](ArrayRef<Value> places) {
      Value rest = emit.negate(memory.read(stored, places));
      return outer ? emit.pure<arith::AndIOp>(outer->at(places), rest) : rest;
    };
  }
  for (Operation &op : body.front()) {
    emit.moveTo(op.getLoc());
    const Expression *mask = taken ? &*taken : nullptr;
    if (auto assignment = dyn_cast<hlfir::RegionAssignOp>(op))
      runMaskedAssignment(assignment, mask);
    else if (auto inner = dyn_cast<hlfir::WhereOp>(op))
      runWhere(inner.getMaskRegion(), inner.getBody(), mask);
    else if (auto other = dyn_cast<hlfir::ElseWhereOp>(op))
      runWhere(other.getMaskRegion(), other.getBody(), left ? &*left : nullptr);
  }
}

/// `nest` runs from an outer FORALL or its mask down to one assignment.
void ArrayStatements::runForallLevel(ArrayRef<Operation *> nest, Object *&assigned) {
  if (auto assignment = dyn_cast<hlfir::RegionAssignOp>(nest.front())) {
    if (!assignment.getUserDefinedAssignment().empty()) {
      refusals.add("a defined assignment in a FORALL is not supported; write DO loops");
      return;
    }
    Symbol value = runYielding(assignment.getRhsRegion());
    if (std::optional<Variable> target =
            memory.getVariable(runYielding(assignment.getLhsRegion()))) {
      assignments.assign(value, *target);
      assigned = target->object;
    }
    return;
  }
  if (auto mask = dyn_cast<hlfir::ForallMaskOp>(nest.front()))
    return control.when(memory.readScalar(runYielding(mask.getMaskRegion()), emit.getI1Type()),
                        [&] { runForallLevel(nest.drop_front(), assigned); });

  auto forall = cast<hlfir::ForallOp>(nest.front());
  auto bound = [&](Region &region) {
    return region.empty()
               ? emit.index(1)
               : emit.convert(memory.readScalar(runYielding(region), Type()), emit.getIndexType());
  };
  auto names = forall.getBody().getOps<hlfir::ForallIndexOp>();
  Range range{names.empty() ? "forall" : (*names.begin()).getName().str(),
              bound(forall.getLbRegion()), bound(forall.getUbRegion()),
              bound(forall.getStepRegion())};
  control.loop(range, [&](Value index) {
    Value variable = forall.getForallIndexValue();
    operands.set(variable, emit.convert(index, variable.getType()));
    for (hlfir::ForallIndexOp name : names)
      interpreter.run(name);
    runForallLevel(nest.drop_front(), assigned);
  });
}

void ArrayStatements::runForall(hlfir::ForallOp op) {
  SmallVector<Operation *> nest;
  for (Operation *level = op; !isa<hlfir::RegionAssignOp>(level);) {
    nest.push_back(level);
    auto statements = llvm::make_filter_range(level->getRegions().back().front(),
                                              [](Operation &in) { return in.getNumRegions() > 0; });
    if (!llvm::hasSingleElement(statements) || isa<hlfir::WhereOp>(*statements.begin())) {
      refusals.add("a FORALL may hold only one assignment; write DO loops");
      return;
    }
    level = &*statements.begin();
    if (isa<hlfir::RegionAssignOp>(level))
      nest.push_back(level);
  }
  Path::Checkpoint before = path.save();
  Object *target = nullptr;
  runForallLevel(nest, target);
  if (!target || emit.mark() == before.mark)
    return;
  if (target->kind != Object::Kind::Numeric) {
    refusals.add("a FORALL must assign numbers or logicals, unlike '" + target->name +
                 "'; write DO loops");
    return;
  }
  if (!mayOverlap(emit.getInsertionBlock(), before.mark, *target))
    return;

  // Its bounds, mask, subscripts and values all see the array as it was before.
  path.restore(std::move(before));
  SmallVector<std::pair<Value, Value>, 1> snapshots;
  forEachLeaf(*target, [&](Object &leaf) {
    snapshots.emplace_back(leaf.container, assignments.takeSnapshot(leaf));
  });
  Operation *mark = emit.mark();
  runForallLevel(nest, target);
  walkAfter(emit.getInsertionBlock(), mark, [&](Operation *, Operation *inner) {
    if (isa<sdf::ReadOp>(inner))
      for (auto [container, snapshot] : snapshots)
        inner->replaceUsesOfWith(container, snapshot);
  });
}
