#include "frontend/lifter/Interpreter.h"

#include "frontend/control/FlowGraph.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Interpreter::Interpreter(Lifter &lifter)
    : lifter(lifter), compilation(lifter.compilation), emit(lifter.emit), refusals(lifter.refusals),
      path(lifter.path), control(lifter.control), memory(lifter.memory), texts(lifter.texts),
      failures(lifter.failures), assignments(lifter.assignments), errorExits(lifter.errorExits),
      globals(lifter.globals), operands(lifter), designators(lifter, operands),
      arrays(lifter, operands, *this), arithmetic(lifter, operands),
      arrayIntrinsics(lifter, operands), textIntrinsics(lifter, operands),
      runtime(lifter, operands, arithmetic, arrayIntrinsics), calls(lifter, operands, *this) {}

Symbol Interpreter::runProcedure(func::FuncOp procedure, ArrayRef<Symbol> actuals) {
  if (llvm::is_contained(compilation.callStack, procedure))
    return refusals.add("'" + demangle(procedure.getName()).name +
                        "' is called recursively; write the recursion as a loop");
  compilation.callStack.push_back(procedure);
  Location caller = emit.getPlace();
  Frame callee;
  auto scope = operands.enter(callee);
  for (auto [dummy, actual] : llvm::zip(procedure.getArguments(), actuals))
    operands.set(dummy, actual);
  emit.moveTo(procedure.getLoc());
  Symbol result = FlowGraph(lifter, operands, *this).run(procedure.getBody());
  emit.moveTo(caller);
  compilation.callStack.pop_back();
  return result;
}

void Interpreter::runOperations(Block &block) {
  errorExits.enterBlock();
  for (Operation &op : block) {
    if (path.isDead())
      break;
    if (!op.hasTrait<OpTrait::IsTerminator>() && !operands.getFrame().skipped.contains(&op))
      run(&op);
  }
  errorExits.leaveBlock(block);
}

/// An array expression is computed where its elements are used. If that is in a loop, such as the
/// one that calls an elemental subroutine, the loop may by then have changed its operands.
static bool isReadInLoop(Operation *op) {
  if (op->getNumResults() != 1 || !isa<hlfir::ExprType>(op->getResult(0).getType()))
    return false;
  return llvm::any_of(op->getUsers(), [&](Operation *user) {
    return isa<hlfir::ApplyOp>(user) &&
           isa<fir::DoLoopOp>(op->getBlock()->findAncestorOpInBlock(*user));
  });
}

void Interpreter::run(Operation *op) {
  emit.moveTo(op->getLoc());
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](fir::IfOp statement) { runIf(statement); })
      .Case([&](fir::DoLoopOp statement) { runDo(statement); })
      .Case([&](fir::DoConcurrentOp statement) {
        Block &block = statement.getRegion().front();
        runOperations(block);
        auto nest = cast<fir::DoConcurrentLoopOp>(block.getTerminator());
        runConcurrent(nest, nest.getLowerBound().size());
      })
      .Case([&](hlfir::AssignOp statement) { runAssignment(statement); })
      .Case([&](hlfir::WhereOp statement) {
        arrays.runWhere(statement.getMaskRegion(), statement.getBody(), nullptr);
      })
      .Case([&](hlfir::ForallOp statement) { arrays.runForall(statement); })
      .Case(
          [&](hlfir::RegionAssignOp statement) { arrays.runMaskedAssignment(statement, nullptr); })
      .Case([&](fir::StoreOp store) {
        assignments.store(operands.get(store.getValue()), operands.get(store.getMemref()));
      })
      .Case([&](fir::CopyOp copy) {
        assignments.store(operands.get(copy.getSource()), operands.get(copy.getDestination()));
      })
      .Case([&](fir::SaveResultOp save) {
        assignments.store(operands.get(save.getValue()), operands.get(save.getMemref()));
      })
      .Case([&](fir::BoxDimsOp query) { designators.describe(query); })
      .Case([&](fir::UnboxCharOp unbox) {
        operands.set(unbox.getResult(0), operands.get(unbox.getOperand()));
        operands.set(unbox.getResult(1), textIntrinsics.getLength(unbox.getOperand()));
      })
      // Storage ends with its block, and sections are passed in place.
      .Case<hlfir::DestroyOp, hlfir::EndAssociateOp, hlfir::CopyOutOp, fir::FreeMemOp>([](auto) {})
      // A directive that only tunes.
      .Case([](fir::PrefetchOp) {})
      .Case([&](fir::IterWhileOp search) { textIntrinsics.findLastNonBlank(search); })
      .Default([&](Operation *) {
        // Each procedure declares every global that it could see.
        if (auto address = dyn_cast<fir::AddrOfOp>(op); address && isOnlyDeclared(address))
          return;
        Symbol symbol = evaluate(op);
        if (isReadInLoop(op))
          symbol = assignments.materialize(symbol);
        for (Value result : op->getResults())
          operands.set(result, symbol);
      });
}

/// A variable as a value: in parentheses, or passed by VALUE. A numeric array is copied only once
/// it needs storage.
Symbol Interpreter::takeValue(hlfir::AsExprOp op) {
  const Symbol &symbol = operands.get(op.getVar());
  const auto *variable = std::get_if<Variable>(&symbol);
  if (variable && variable->object->kind == Object::Kind::Character)
    return texts.get(symbol);
  if (variable && variable->object->kind == Object::Kind::Record && !op.isMove())
    return assignments.duplicate(*variable, variable->object->element);
  return symbol;
}

Symbol Interpreter::evaluate(Operation *op) {
  auto indices = [&](ValueRange values) {
    return llvm::map_to_vector<4>(values, [&](Value value) { return operands.getIndex(value); });
  };
  if (auto callOp = dyn_cast<fir::CallOp>(op)) {
    std::optional<Symbol> result = calls.call(callOp);
    return result ? *result : runtime.call(callOp);
  }
  if (auto declaration = dyn_cast<hlfir::DeclareOp>(op))
    return designators.declare(declaration);
  // The lengths of characters are opaque, and nothing needs them.
  bool takesLength = isa<fir::EmboxOp, fir::EmboxCharOp, fir::AllocaOp, hlfir::DesignateOp,
                         hlfir::AssociateOp, hlfir::SetLengthOp>(op);
  for (Value operand : op->getOperands().take_front(takesLength ? 1 : op->getNumOperands()))
    if (const auto *opaque = std::get_if<Opaque>(&operands.get(operand));
        opaque && !isa<fir::AllocaOp, hlfir::ConcatOp>(op)) {
      // What is left out must have no effects.
      if (auto elemental = dyn_cast<hlfir::ElementalOp>(op);
          elemental ? elemental.isOrdered() : op->getNumRegions() != 0)
        refusals.addUse(*opaque);
      return *opaque;
    }

  return llvm::TypeSwitch<Operation *, Symbol>(op)
      .Case<fir::AllocaOp, fir::AllocMemOp>([&](auto storage) {
        return designators.allocateStorage(op, storage.getInType(), storage.getShape());
      })
      .Case([&](fir::AddrOfOp address) { return globals.addressOf(address); })
      .Case([&](fir::LoadOp access) { return assignments.load(operands.get(access.getMemref())); })
      .Case([&](hlfir::DesignateOp designator) { return designators.designate(designator); })
      .Case([&](fir::CoordinateOp coordinate) { return designators.getCoordinate(coordinate); })
      .Case([&](fir::ConvertOp conversion) { return arithmetic.convert(conversion); })
      .Case([&](arith::SelectOp choice) { return arithmetic.select(choice); })
      .Case([&](fir::ShapeOp shape) { return Shape{{}, indices(shape.getExtents())}; })
      .Case([&](fir::ShiftOp shape) { return Shape{indices(shape.getOrigins()), {}}; })
      .Case([&](fir::ShapeShiftOp shape) {
        return Shape{indices(shape.getOrigins()), indices(shape.getExtents())};
      })
      .Case([&](hlfir::ShapeOfOp) -> Symbol {
        if (const auto *stored = std::get_if<Variable>(&operands.get(op->getOperand(0))))
          return Shape{{}, stored->extents};
        std::optional<Expression> array = operands.getExpression(op->getOperand(0));
        return array ? Symbol(Shape{{}, array->extents}) : Opaque();
      })
      .Case([&](hlfir::GetExtentOp query) {
        return std::get<Shape>(operands.get(query.getShape()))
            .extents[query.getDim().getZExtValue()];
      })
      .Case<fir::EmboxOp, fir::ReboxOp>([&](auto box) -> Symbol {
        if (box.getSlice())
          return refusals.add("this form of array section is not supported; write a DO loop");
        return designators.applyShape(operands.get(op->getOperand(0)), box.getShape());
      })
      .Case<fir::AbsentOp, fir::ZeroOp, hlfir::NullOp, fir::DummyScopeOp>(
          [](auto) { return Null(); })
      .Case([&](fir::IsPresentOp) { return isPresent(emit, operands.get(op->getOperand(0))); })
      .Case<fir::BoxAddrOp, fir::EmboxCharOp, fir::NoReassocOp, hlfir::NoReassocOp, hlfir::CopyInOp,
            fir::VolatileCastOp, hlfir::ForallIndexOp>(
          [&](auto) { return operands.get(op->getOperand(0)); })
      .Case([&](hlfir::AsExprOp value) { return takeValue(value); })

      .Case([&](hlfir::AssociateOp association) {
        return assignments.materialize(operands.get(association.getSource()));
      })
      .Case([&](hlfir::ExactlyOnceOp once) {
        llvm::SaveAndRestore scope(operands.getFrame().isMasked, false);
        return arrays.runYielding(once.getBody());
      })
      .Case([&](hlfir::ElementalOp elemental) { return arrays.defineElemental(elemental); })
      .Case([&](hlfir::ApplyOp element) -> Symbol {
        if (const auto *stored = std::get_if<Variable>(&operands.get(element.getExpr()));
            stored && stored->object->kind != Object::Kind::Numeric)
          return assignments.load(getElement(emit, *stored, indices(element.getIndices())));
        std::optional<Expression> array = operands.getExpression(element.getExpr());
        return array ? Symbol(array->at(indices(element.getIndices()))) : Opaque();
      })
      .Case([&](hlfir::EvaluateInMemoryOp evaluation) {
        Variable result = memory.allocate(
            "tmp", hlfir::getFortranElementType(evaluation.getType()),
            evaluation.getShape() ? std::get<Shape>(operands.get(evaluation.getShape())).extents
                                  : Values());
        operands.set(evaluation.getMemory(), result);
        runOperations(evaluation.getBody().front());
        return result;
      })

      .Case<fir::AssumedSizeExtentOp>([&](auto) { return emit.poison(emit.getIndexType()); })

      .Default([&](Operation *) {
        std::optional<Symbol> result = arrayIntrinsics.transform(op);
        if (!result)
          result = textIntrinsics.evaluate(op);
        return result ? *result : arithmetic.compute(op);
      });
}
