// Assignments, array expressions, WHERE and FORALL.
#include "frontend/Lifter.h"
#include "frontend/Overlap.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// A scalar gives an expression without extents.
std::optional<Expression> Lifter::getExpression(const Symbol &symbol) {
  if (const auto *expression = std::get_if<Expression>(&symbol))
    return *expression;
  const auto *variable = std::get_if<Variable>(&symbol);
  if (variable && variable->object->kind == Object::Kind::Refused) {
    refuse(variable->object->objection);
    return std::nullopt;
  }
  bool numeric = variable && variable->object->kind == Object::Kind::Numeric;
  if (numeric && variable->getRank() > 0)
    return Expression{variable->extents, variable->origins, variable->object->element,
                      [this, array = *variable](ArrayRef<Value> at) { return read(array, at); }};
  if (!numeric && !std::holds_alternative<Value>(symbol)) {
    refuseUse(symbol);
    return std::nullopt;
  }
  Value scalar = getScalar(symbol, Type());
  return Expression{{}, {}, scalar.getType(), [scalar](ArrayRef<Value>) { return scalar; }};
}

void Lifter::forEach(StringRef name, const Values &extents, const Values &origins,
                     function_ref<void(ArrayRef<Value>)> body) {
  Values places(extents.size());
  std::function<void(size_t)> nest = [&](size_t rank) {
    if (rank == 0)
      return body(places);
    Value origin = origins[rank - 1];
    loop({name.str(), origin, emit.advance(origin, unclamped(extents[rank - 1])), emit.index(1)},
         [&](Value index) {
           places[rank - 1] = emit.place(index, origin);
           nest(rank - 1);
         });
  };
  nest(extents.size());
}

Symbol Lifter::defineElemental(hlfir::ElementalOp op) {
  Expression result;
  result.element = getScalarType(hlfir::getFortranElementType(op.getType()));
  if (!result.element)
    return Opaque{"an array expression must be numeric or logical; write a DO loop"};
  result.extents = std::get<Shape>(get(op.getShape())).extents;
  result.origins.assign(result.extents.size(), emit.index(1));
  result.at = [this, op, owner = frame, element = result.element](ArrayRef<Value> places) mutable {
    llvm::SaveAndRestore scope(frame, owner);
    for (auto [index, place] : llvm::zip(op.getIndices(), places))
      set(index, place);
    runOperations(*op.getBody());
    return dead ? emit.poison(element) : getScalar(op.getBody()->getTerminator()->getOperand(0));
  };
  // An impure function must run once for each element, in order. A WHERE does that itself.
  return op.isOrdered() && !frame->isMasked ? materialize(result) : result;
}

Symbol Lifter::materialize(const Symbol &value, StringRef name) {
  const auto *variable = std::get_if<Variable>(&value);
  if (variable
          ? variable->object->kind != Object::Kind::Numeric
          : !std::holds_alternative<Value>(value) && !std::holds_alternative<Expression>(value))
    return value;
  std::optional<Expression> source = getExpression(value);
  if (!source)
    return Opaque();
  Variable copy = allocate(name, source->element, source->extents);
  assign(*source, copy);
  return copy;
}

void Lifter::assignRecord(const Variable &value, const Variable &target) {
  for (auto [field, to] : llvm::enumerate(target.object->fields)) {
    Values own;
    for (int64_t extent : to->ownShape)
      own.push_back(emit.index(extent));
    Variable source = getComponent(value, field, own);
    Variable destination = getComponent(target, field, own);
    if (to->kind == Object::Kind::Descriptor) {
      // Only one that has never had a target is known to need no copying.
      if (source.object->written || source.object->argument)
        refuse("'" + target.name +
               "' holds a pointer or allocatable, and is assigned as a whole; "
               "assign its components");
      nullify(destination);
      continue;
    }
    if (source.getRank() < destination.getRank()) {
      source.locate = [inner = source.locate, rank = source.getRank()](ArrayRef<Value> places) {
        return inner(places.take_front(rank));
      };
      source.extents = destination.extents;
      source.origins = destination.origins;
    }
    if (to->kind != Object::Kind::Refused)
      assign(source, destination);
    else if (to->argument)
      refuse("'" + to->name + "' has a type that is not supported; assign the other components");
  }
}

void Lifter::assign(const Symbol &value, const Variable &target, const Expression *mask) {
  if (target.isScattered)
    return assign(value, pinSubscripts(target, mask), mask);
  Object &object = *target.object;
  const auto *record = std::get_if<Variable>(&value);
  if (object.kind == Object::Kind::Record && record && !mask &&
      record->object->element == object.element) {
    if (record->object == &object && target.getRank() > 0)
      refuse("records of '" + target.name + "' are assigned to each other; write a DO loop");
    return assignRecord(*record, target);
  }
  if (object.kind == Object::Kind::Character)
    return texts.assign(texts.get(value), target);
  if (object.kind != Object::Kind::Numeric)
    return refuseUse(object.kind == Object::Kind::Refused    ? Symbol(Opaque{object.objection})
                     : std::holds_alternative<Opaque>(value) ? value
                                                             : Shape());
  std::optional<Expression> source = getExpression(value);
  if (!source) {
    // Later uses of this variable have nothing more to report.
    facts.erase({&object, {}});
    return;
  }

  Location statement = here;
  auto copy = [&](const Expression &from, const Variable &to) {
    forEach(target.name, target.extents, target.origins, [&](ArrayRef<Value> places) {
      when(mask ? mask->at(places) : emit.boolean(true), [&] {
        Value element = from.at(places);
        moveTo(statement);
        write(element, to, places);
      });
    });
  };
  if (target.getRank() == 0)
    return copy(*source, target);
  Operation *mark = emit.mark();
  Facts before = facts;
  copy(*source, target);
  if (emit.mark() == mark || !mayOverlap(emit.getInsertionBlock(), mark, object.container))
    return;
  emit.rollBack(mark);
  facts = std::move(before);
  Variable buffer = allocate("tmp", object.element, target.extents);
  copy(*source, buffer);
  if (std::optional<Expression> buffered = getExpression(buffer))
    copy(*buffered, target);
}

void Lifter::assign(hlfir::AssignOp op) {
  const Symbol &value = get(op.getRhs());
  std::optional<Variable> target = getVariable(get(op.getLhs()));
  if (!target)
    return;
  if (target->object->kind == Object::Kind::Character)
    return assign(value, *target);
  if (!op.isAllocatableAssignment())
    return assign(value, *target);

  // An allocatable takes the shape of what is assigned to it.
  Symbol current = load(*target);
  std::optional<Expression> source = getExpression(value);
  if (!source)
    return;
  const auto *allocated = std::get_if<Variable>(&current);
  if (std::holds_alternative<Opaque>(current))
    return refuseUse(current);
  if (allocated && (source->extents.empty() || allocated->object->argument ||
                    llvm::equal(source->extents, allocated->extents, areEqual))) {
    for (auto [needed, had] : llvm::zip(source->extents, allocated->extents))
      when(emit.compare(arith::CmpIPredicate::ne, needed, had),
           [&] { fail("an assignment would reallocate the argument '" + allocated->name + "'"); });
    return assign(*source, *allocated);
  }
  Variable fresh = allocate(target->name, source->element, source->extents);
  if (const auto *whole = std::get_if<Variable>(&value);
      whole && !isa<hlfir::ExprType>(op.getRhs().getType()))
    fresh.lowers = whole->lowers;
  if (allocated) {
    // It keeps its bounds if the shapes turn out to agree.
    Value same = emit.boolean(true);
    for (auto [needed, had] : llvm::zip(source->extents, allocated->extents))
      same = emit.pure<arith::AndIOp>(same, emit.compare(arith::CmpIPredicate::eq, needed, had));
    for (auto [lower, old] : llvm::zip(fresh.lowers, allocated->lowers))
      lower = emit.select(same, old, lower);
  }
  assign(*source, fresh);
  // A pointer stays with the array if the shapes agree, and that is not known here.
  for (auto &[slot, fact] : facts)
    if (const auto *pointee = std::get_if<Variable>(fact.contents.get());
        pointee && allocated && pointee->object == allocated->object)
      fact = {std::make_shared<Symbol>(
                  Opaque{"'" + slot.first->name + "' points into '" + target->name +
                         "', which an assignment may have moved; assign to a section, as in (:)"}),
              clock++};
  store(fresh, *target);
}

Symbol Lifter::runYielding(Region &region) {
  runOperations(region.front());
  Operation *end = &region.front().back();
  if (isa<hlfir::YieldOp>(end))
    return get(end->getOperand(0));

  // The target of an assignment has a vector subscript. One element shows whose it is.
  auto scatter = cast<hlfir::ElementalAddrOp>(end);
  auto address = [this, scatter](ArrayRef<Value> places) mutable {
    for (auto [index, place] : llvm::zip(scatter.getIndices(), places))
      set(index, place);
    return getVariable(runYielding(scatter.getBody()));
  };
  const auto *shape = std::get_if<Shape>(&get(scatter.getShape()));
  if (!shape)
    return get(scatter.getShape());
  Operation *mark = emit.mark();
  Facts before = facts;
  std::optional<Variable> sample = address(Values(shape->extents.size(), emit.index(1)));
  emit.rollBack(mark);
  facts = std::move(before);
  if (!sample)
    return Opaque();
  Variable target = viewAll(sample->object, shape->extents);
  target.writeGuard = sample->writeGuard;
  target.isScattered = true;
  target.locate = [address](ArrayRef<Value> places) mutable {
    std::optional<Variable> element = address(places);
    return element ? element->locate({}) : Values();
  };
  return target;
}

void Lifter::runMaskedAssignment(hlfir::RegionAssignOp op, const Expression *mask) {
  if (!op.getUserDefinedAssignment().empty()) {
    // It is a call that takes both sides.
    Symbol right = runYielding(op.getRhsRegion());
    Symbol left = runYielding(op.getLhsRegion());
    const auto *from = std::get_if<Variable>(&right);
    const auto *to = std::get_if<Variable>(&left);
    bool mayShare = false;
    if (from && to)
      forEachLeaf(*from->object, [&](Object &read) {
        forEachLeaf(*to->object, [&](Object &written) { mayShare |= &read == &written; });
      });
    // The right side is passed as if in parentheses.
    if (mayShare)
      right = duplicate(*from, hlfir::getFortranElementType(op.getUserAssignmentRhs().getType()));
    set(op.getUserAssignmentRhs(),
        std::holds_alternative<Expression>(right) ? materialize(right) : right);
    set(op.getUserAssignmentLhs(), left);
    if (mask || hlfir::getFortranElementOrSequenceType(op.getUserAssignmentLhs().getType()) !=
                    hlfir::getFortranElementOrSequenceType(
                        op.getLhsRegion().front().back().getOperand(0).getType()))
      refuse("an elemental defined assignment is not supported; write a DO loop");
    else
      runOperations(op.getUserDefinedAssignment().front());
    return;
  }
  llvm::SaveAndRestore scope(frame->isMasked, mask != nullptr);
  Symbol value = runYielding(op.getRhsRegion());
  if (std::optional<Variable> target = getVariable(runYielding(op.getLhsRegion())))
    assign(value, *target, mask);
}

/// The mask is stored, because the assignments may change what it was computed from.
void Lifter::runWhere(Region &maskRegion, Region &body, const Expression *outer) {
  std::optional<Expression> taken = outer ? std::optional(*outer) : std::nullopt;
  std::optional<Expression> left;
  if (!maskRegion.empty()) {
    llvm::SaveAndRestore scope(frame->isMasked, outer != nullptr);
    std::optional<Expression> condition = getExpression(runYielding(maskRegion));
    if (!condition)
      return;
    Variable stored = allocate("where", emit.getI1Type(), condition->extents);
    if (outer)
      assign(emit.boolean(false), stored);
    assign(*condition, stored, outer);
    taken = left = getExpression(stored);
    if (!left)
      return;
    left->at = [this, stored, outer](ArrayRef<Value> places) {
      Value rest = emit.negate(read(stored, places));
      return outer ? emit.pure<arith::AndIOp>(outer->at(places), rest) : rest;
    };
  }
  for (Operation &op : body.front()) {
    moveTo(op.getLoc());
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
void Lifter::runForallLevel(ArrayRef<Operation *> nest) {
  if (auto assignment = dyn_cast<hlfir::RegionAssignOp>(nest.front())) {
    if (!assignment.getUserDefinedAssignment().empty()) {
      refuse("a defined assignment in a FORALL is not supported; write DO loops");
      return;
    }
    Symbol value = runYielding(assignment.getRhsRegion());
    if (std::optional<Variable> target = getVariable(runYielding(assignment.getLhsRegion()))) {
      assign(value, *target);
      frame->forallTarget = target->object;
    }
    return;
  }
  if (auto mask = dyn_cast<hlfir::ForallMaskOp>(nest.front()))
    return when(getScalar(runYielding(mask.getMaskRegion()), emit.getI1Type()),
                [&] { runForallLevel(nest.drop_front()); });

  auto forall = cast<hlfir::ForallOp>(nest.front());
  auto bound = [&](Region &region) {
    return region.empty()
               ? emit.index(1)
               : emit.convert(getScalar(runYielding(region), Type()), emit.getIndexType());
  };
  auto names = forall.getBody().getOps<hlfir::ForallIndexOp>();
  Range range{names.empty() ? "forall" : (*names.begin()).getName().str(),
              bound(forall.getLbRegion()), bound(forall.getUbRegion()),
              bound(forall.getStepRegion())};
  loop(range, [&](Value index) {
    Value variable = forall.getForallIndexValue();
    set(variable, emit.convert(index, variable.getType()));
    for (hlfir::ForallIndexOp name : names)
      run(name);
    runForallLevel(nest.drop_front());
  });
}

void Lifter::runForall(hlfir::ForallOp op) {
  SmallVector<Operation *> nest;
  for (Operation *level = op; !isa<hlfir::RegionAssignOp>(level);) {
    nest.push_back(level);
    auto statements = llvm::make_filter_range(level->getRegions().back().front(),
                                              [](Operation &in) { return in.getNumRegions() > 0; });
    if (!llvm::hasSingleElement(statements) || isa<hlfir::WhereOp>(*statements.begin())) {
      refuse("a FORALL may hold only one assignment; write DO loops");
      return;
    }
    level = &*statements.begin();
    if (isa<hlfir::RegionAssignOp>(level))
      nest.push_back(level);
  }
  Operation *mark = emit.mark();
  Facts before = facts;
  frame->forallTarget = nullptr;
  runForallLevel(nest);
  Object *target = frame->forallTarget;
  if (!target || emit.mark() == mark)
    return;
  if (target->kind != Object::Kind::Numeric) {
    refuse("a FORALL must assign numbers or logicals, unlike '" + target->name +
           "'; write DO loops");
    return;
  }
  if (!mayOverlap(emit.getInsertionBlock(), mark, target->container))
    return;

  // Its bounds, mask, subscripts and values all see the array as it was before.
  emit.rollBack(mark);
  facts = std::move(before);
  dead = false;
  Value snapshot = takeSnapshot(*target);
  mark = emit.mark();
  runForallLevel(nest);
  walkAfter(emit.getInsertionBlock(), mark, [&](Operation *, Operation *inner) {
    if (isa<sdf::ReadOp>(inner))
      inner->replaceUsesOfWith(target->container, snapshot);
  });
}
