// Assignments, and the IF and DO constructs that Flang writes as regions.
#include "frontend/lifter/Interpreter.h"

#include "frontend/memory/Overlap.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

void Interpreter::runAssignment(hlfir::AssignOp op) {
  const Symbol &value = operands.get(op.getRhs());
  std::optional<Variable> target = operands.getVariable(op.getLhs());
  if (!target)
    return;
  if (op.isAllocatableAssignment() && target->object->kind != Object::Kind::Character)
    assignments.reallocate(value, *target, !isa<hlfir::ExprType>(op.getRhs().getType()));
  else if (std::holds_alternative<Null>(value) && target->object->kind == Object::Kind::Numeric)
    // No run comes here. Without the write, the target would seem to keep an earlier value.
    assignments.assign(refusals.defer(value, target->object->element), *target);
  else
    assignments.assign(value, *target);
}

Exits Interpreter::branchOn(Operation *op, ControlFlow::Body whenTrue,
                            ControlFlow::Body whenFalse) {
  Value condition = operands.getScalar(op->getOperand(0));
  if (std::holds_alternative<Opaque>(operands.get(op->getOperand(0)))) {
    // If the sides only choose between texts, those become unknown, and nothing needs the
    // condition.
    Operation *mark = emit.mark();
    Exits exits = control.branch(condition, whenTrue, whenFalse);
    SmallVector<sdf::WriteOp> writes;
    llvm::SetVector<Object *> changedTexts;
    bool matters = exits.size() != 1;
    walkAfter(emit.getInsertionBlock(), mark, [&](Operation *top, Operation *inner) {
      auto write = dyn_cast<sdf::WriteOp>(inner);
      Object *text = write ? texts.findOwner(write.getContainer()) : nullptr;
      matters |= !text && isa<sdf::WriteOp, sdf::FailOp>(inner);
      if (text && !isDefinedIn(write.getContainer(), top)) {
        matters |= !write.getIndices().empty();
        changedTexts.insert(text);
        writes.push_back(write);
      }
    });
    if (matters || writes.empty())
      return exits;
    for (sdf::WriteOp write : writes)
      write.erase();
    Block *target = exits.front().target;
    path.resume(std::move(exits));
    for (Object *text : changedTexts)
      texts.assign(texts.unknown(), viewAll(emit, text));
    return path.leave(target);
  }

  if (Guard *guard = compilation.guards.find(op))
    condition = guard->inverted ? emit.negate(guard->wrap(emit, emit.negate(condition)))
                                : guard->wrap(emit, condition);
  return control.branch(condition, whenTrue, whenFalse);
}

void Interpreter::runIf(fir::IfOp op) {
  const auto *condition = std::get_if<Value>(&operands.get(op.getCondition()));
  std::optional<int64_t> known = condition ? getConstant(*condition) : std::nullopt;
  if (known && op.getNumResults() > 0) {
    Block &taken = op->getRegion(*known ? 0 : 1).front();
    runOperations(taken);
    for (auto [result, yielded] : llvm::zip(op.getResults(), taken.getTerminator()->getOperands()))
      operands.set(result, operands.get(yielded));
    return;
  }

  // Flang passes on an argument that may be absent as `if (present) itself else absent`.
  SmallVector<Variable, 1> results;
  for (Type type : op.getResultTypes())
    results.push_back(memory.allocate("tmp",
                                      getScalarType(type) || getPartType(type)
                                          ? type
                                          : fir::ReferenceType::get(emit.getNoneType()),
                                      {}));
  auto runSide = [&](Region &region) {
    if (region.empty())
      return path.leave(nullptr);
    runOperations(region.front());
    for (auto [result, yielded] : llvm::zip(results, region.front().getTerminator()->getOperands()))
      if (!path.isDead())
        assignments.store(operands.get(yielded), result);
    return path.leave(nullptr);
  };
  path.resume(branchOn(
      op, [&] { return runSide(op.getThenRegion()); },
      [&] { return runSide(op.getElseRegion()); }));
  for (auto [result, variable] : llvm::zip(op.getResults(), results)) {
    operands.set(result, assignments.load(variable));
    path.forget({variable.object, {}});
  }
}

/// The DO variable is either carried by the loop, or computed from the index and stored.
void Interpreter::runDo(fir::DoLoopOp op) {
  Range range{"i", operands.getIndex(op.getLowerBound()), operands.getIndex(op.getUpperBound()),
              operands.getIndex(op.getStep())};
  auto stores = op.getBody()->getOps<fir::StoreOp>();
  const auto *variable = stores.empty()
                             ? nullptr
                             : std::get_if<Variable>(&operands.get((*stores.begin()).getMemref()));
  if (variable)
    range.name = variable->name;
  auto carried = op.getRegionIterArgs();
  if (carried.size() > 1 ||
      (carried.size() == 1 && (!variable || (*stores.begin()).getValue() != carried.front()))) {
    refusals.add("this statement is not supported; write it with DO loops and numeric assignments");
    return;
  }

  control.loop(range, [&](Value index) {
    operands.set(op.getInductionVar(), index);
    for (Value copy : carried)
      operands.set(copy, emit.convert(index, copy.getType()));
    std::optional<Failures::DoScope> scope;
    if (variable)
      scope.emplace(failures, range.name, index);
    runOperations(*op.getBody());
  });
  for (Value result : op.getResults())
    operands.set(result, emit.convert(control.getFinalValue(range), result.getType()));
}

/// Runs the first `dimensions` indices. The first is innermost, as it usually is in subscripts.
void Interpreter::runConcurrent(fir::DoConcurrentLoopOp op, unsigned dimensions) {
  Block &body = op.getRegion().front();
  if (dimensions == 0) {
    // Run in order, a reduction variable needs no copy. A LOCAL one does.
    for (auto [copy, original] : llvm::zip(op.getRegionReduceArgs(), op.getReduceVars()))
      operands.set(copy, operands.get(original));
    for (Value copy : op.getRegionLocalArgs())
      operands.set(
          copy, Opaque{"LOCAL and LOCAL_INIT are not supported; declare the variable in a BLOCK"});
    return runOperations(body);
  }
  unsigned dimension = dimensions - 1;
  auto variables = llvm::to_vector(op->getBlock()->getOps<hlfir::DeclareOp>());
  Range range{
      dimension < variables.size() ? demangle(variables[dimension].getUniqName()).name : "i",
      operands.getIndex(op.getLowerBound()[dimension]),
      operands.getIndex(op.getUpperBound()[dimension]), operands.getIndex(op.getStep()[dimension])};
  control.loop(range, [&](Value index) {
    operands.set(body.getArgument(dimension), index);
    Failures::DoScope scope(failures, range.name, index);
    runConcurrent(op, dimension);
  });
}
