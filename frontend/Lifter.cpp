// The lifter's main loop, and its records of values, facts and refusals.
#include "frontend/Lifter.h"

#include "frontend/ErrorExits.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Location frontend::shorten(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return UnknownLoc::get(loc.getContext());
  return FileLineColLoc::get(loc.getContext(), llvm::sys::path::filename(place.getFilename()),
                             place.getLine(), place.getColumn());
}

void Lifter::moveTo(Location loc) {
  if (auto place = loc->findInstanceOf<FileLineColLoc>(); place && here != Location(place)) {
    here = place;
    emit.loc = shorten(place);
  }
}

Opaque Lifter::refuse(const Twine &message) {
  refusals.push_back({here, message.str()});
  return {};
}

bool Fact::agreesWith(const Fact &other) const {
  if (contents == other.contents)
    return true;
  if (contents->index() != other.contents->index())
    return false;
  if (const auto *value = std::get_if<Value>(contents.get()))
    return *value == std::get<Value>(*other.contents);
  return std::holds_alternative<Null>(*contents);
}

void Lifter::remember(const Slot &slot, Symbol contents) {
  facts[slot] = {std::make_shared<Symbol>(std::move(contents)), clock++};
}

std::shared_ptr<const Symbol> Lifter::recall(const Slot &slot) {
  auto found = facts.find(slot);
  if (found == facts.end())
    return nullptr;
  for (Attempt *attempt : attempts)
    if (found->second.time < attempt->start)
      attempt->used.insert(slot);
  return found->second.contents;
}

Value Lifter::peek(Object &object) const {
  auto found = facts.find({&object, {}});
  const auto *value =
      found == facts.end() ? nullptr : std::get_if<Value>(found->second.contents.get());
  return value ? *value : Value();
}

const Symbol &Lifter::get(Value value) { return frame->symbols[value.getAsOpaquePointer()]; }

void Lifter::set(Value value, Symbol symbol) {
  frame->symbols[value.getAsOpaquePointer()] = std::move(symbol);
}

void Lifter::refuseUse(const Symbol &symbol) {
  if (const auto *opaque = std::get_if<Opaque>(&symbol)) {
    if (!opaque->objection.empty())
      refuse(opaque->objection);
  } else if (std::holds_alternative<Null>(symbol)) {
    refuse("this uses an argument that is absent, or an array without storage; test it with "
           "PRESENT, ALLOCATED or ASSOCIATED first");
  } else {
    refuse("this form of expression is not supported; assign its parts to numeric variables first");
  }
}

Value Lifter::getScalar(const Symbol &symbol, Type type) {
  if (const auto *value = std::get_if<Value>(&symbol))
    return *value;
  const auto *variable = std::get_if<Variable>(&symbol);
  if (variable && variable->getRank() == 0 && variable->object->kind == Object::Kind::Numeric)
    return read(*variable);
  refuseUse(symbol);
  return emit.poison(type ? type : emit.getIndexType());
}

Value Lifter::getScalar(Value value) {
  return getScalar(get(value), getScalarType(fir::unwrapRefType(value.getType())));
}

Value Lifter::getIndex(Value value) { return emit.convert(getScalar(value), emit.getIndexType()); }

std::optional<Variable> Lifter::getVariable(const Symbol &symbol) {
  if (const auto *variable = std::get_if<Variable>(&symbol))
    return *variable;
  refuseUse(symbol);
  return std::nullopt;
}

Symbol Lifter::runProcedure(func::FuncOp procedure, ArrayRef<Symbol> actuals) {
  if (llvm::is_contained(compilation.callStack, procedure))
    return refuse("'" + demangle(procedure.getName()).name +
                  "' is called recursively; write the recursion as a loop");
  compilation.callStack.push_back(procedure);
  Location caller = here;
  Frame callee;
  llvm::SaveAndRestore scope(frame, &callee);
  for (auto [dummy, actual] : llvm::zip(procedure.getArguments(), actuals))
    set(dummy, actual);
  moveTo(procedure.getLoc());
  runGraph(procedure.getBody());
  moveTo(caller);
  compilation.callStack.pop_back();
  if (callee.sharedResult && !dead)
    return read(*callee.sharedResult);
  return callee.result;
}

void Lifter::runOperations(Block &block) {
  if (errorExits)
    errorExits->enterBlock();
  for (Operation &op : block) {
    if (dead)
      break;
    if (!op.hasTrait<OpTrait::IsTerminator>() && !frame->skipped.contains(&op))
      run(&op);
  }
  if (errorExits)
    errorExits->leaveBlock(block);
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

void Lifter::run(Operation *op) {
  moveTo(op->getLoc());
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](fir::IfOp statement) { runIf(statement); })
      .Case([&](fir::DoLoopOp statement) { runDo(statement); })
      .Case([&](fir::DoConcurrentOp statement) {
        Block &block = statement.getRegion().front();
        runOperations(block);
        auto nest = cast<fir::DoConcurrentLoopOp>(block.getTerminator());
        runConcurrent(nest, nest.getLowerBound().size());
      })
      .Case([&](hlfir::AssignOp statement) { assign(statement); })
      .Case([&](hlfir::WhereOp statement) {
        runWhere(statement.getMaskRegion(), statement.getBody(), nullptr);
      })
      .Case([&](hlfir::ForallOp statement) { runForall(statement); })
      .Case([&](hlfir::RegionAssignOp statement) { runMaskedAssignment(statement, nullptr); })
      .Case([&](fir::StoreOp store) { this->store(get(store.getValue()), get(store.getMemref())); })
      .Case([&](fir::CopyOp copy) { store(get(copy.getSource()), get(copy.getDestination())); })
      .Case([&](fir::SaveResultOp save) { store(get(save.getValue()), get(save.getMemref())); })
      .Case([&](fir::BoxDimsOp query) { describe(query); })
      .Case([&](fir::UnboxCharOp unbox) {
        set(unbox.getResult(0), get(unbox.getOperand()));
        set(unbox.getResult(1), Opaque{"the length of a CHARACTER argument is not available"});
      })
      // Storage ends with its block, and sections are passed in place.
      .Case<hlfir::DestroyOp, hlfir::EndAssociateOp, hlfir::CopyOutOp, fir::FreeMemOp>([](auto) {})
      .Default([&](Operation *) {
        // Each procedure declares every global that it could see.
        if (auto address = dyn_cast<fir::AddrOfOp>(op); address && isOnlyDeclared(address))
          return;
        Symbol symbol = evaluate(op);
        if (isReadInLoop(op))
          symbol = materialize(symbol);
        for (Value result : op->getResults())
          set(result, symbol);
      });
}

Symbol Lifter::evaluate(Operation *op) {
  auto indices = [&](ValueRange values) {
    return llvm::map_to_vector<4>(values, [&](Value value) { return getIndex(value); });
  };
  if (auto callOp = dyn_cast<fir::CallOp>(op))
    return call(callOp);
  if (auto declaration = dyn_cast<hlfir::DeclareOp>(op))
    return declare(declaration);
  // The lengths of characters are opaque, and nothing needs them.
  bool takesLength = isa<fir::EmboxOp, fir::EmboxCharOp, fir::AllocaOp, hlfir::DesignateOp,
                         hlfir::AssociateOp, hlfir::SetLengthOp>(op);
  for (Value operand : op->getOperands().take_front(takesLength ? 1 : op->getNumOperands()))
    if (const auto *opaque = std::get_if<Opaque>(&get(operand));
        opaque && !isa<fir::AllocaOp, hlfir::ConcatOp>(op))
      return *opaque;

  return llvm::TypeSwitch<Operation *, Symbol>(op)
      .Case<fir::AllocaOp, fir::AllocMemOp>(
          [&](auto storage) { return allocate(op, storage.getInType(), storage.getShape()); })
      .Case([&](fir::AddrOfOp address) { return addressOf(address); })
      .Case([&](fir::LoadOp access) { return load(get(access.getMemref())); })
      .Case([&](hlfir::DesignateOp designator) { return designate(designator); })
      .Case([&](fir::CoordinateOp coordinate) { return getCoordinate(coordinate); })
      .Case([&](fir::ConvertOp conversion) { return convert(conversion); })
      .Case([&](arith::SelectOp choice) { return select(choice); })
      .Case([&](fir::ShapeOp shape) { return Shape{{}, indices(shape.getExtents())}; })
      .Case([&](fir::ShiftOp shape) { return Shape{indices(shape.getOrigins()), {}}; })
      .Case([&](fir::ShapeShiftOp shape) {
        return Shape{indices(shape.getOrigins()), indices(shape.getExtents())};
      })
      .Case([&](hlfir::ShapeOfOp) -> Symbol {
        std::optional<Expression> array = getExpression(get(op->getOperand(0)));
        return array ? Symbol(Shape{{}, array->extents}) : Opaque();
      })
      .Case([&](hlfir::GetExtentOp query) {
        return std::get<Shape>(get(query.getShape())).extents[query.getDim().getZExtValue()];
      })
      .Case<fir::EmboxOp, fir::ReboxOp>([&](auto box) -> Symbol {
        if (box.getSlice())
          return refuse("this form of array section is not supported; write a DO loop");
        return applyShape(get(op->getOperand(0)), box.getShape());
      })
      .Case<fir::AbsentOp, fir::ZeroOp, hlfir::NullOp, fir::DummyScopeOp>(
          [](auto) { return Null(); })
      .Case([&](fir::IsPresentOp) { return isPresent(get(op->getOperand(0))); })
      .Case<fir::BoxAddrOp, fir::EmboxCharOp, fir::NoReassocOp, hlfir::NoReassocOp, hlfir::CopyInOp,
            fir::VolatileCastOp, hlfir::ForallIndexOp>([&](auto) { return get(op->getOperand(0)); })
      .Case([&](hlfir::AsExprOp value) { return takeValue(value); })
      .Case([&](hlfir::CharTrimOp trim) {
        return texts.apply("trim", texts.get(get(trim.getChr())));
      })
      .Case([&](hlfir::SetLengthOp resize) {
        Text text = texts.get(get(resize.getString()));
        std::optional<int64_t> length = getConstant(resize.getLength());
        return length > 0 ? texts.fit(text, *length) : texts.apply("unknown", text);
      })
      .Case(
          [&](hlfir::AssociateOp association) { return materialize(get(association.getSource())); })
      .Case([&](hlfir::ExactlyOnceOp once) {
        llvm::SaveAndRestore scope(frame->isMasked, false);
        return runYielding(once.getBody());
      })
      .Case([&](hlfir::ElementalOp elemental) { return defineElemental(elemental); })
      .Case([&](hlfir::ApplyOp element) -> Symbol {
        std::optional<Expression> array = getExpression(get(element.getExpr()));
        return array ? Symbol(array->at(indices(element.getIndices()))) : Opaque();
      })
      .Case([&](hlfir::EvaluateInMemoryOp evaluation) {
        Variable result = allocate(
            "tmp", hlfir::getFortranElementType(evaluation.getType()),
            evaluation.getShape() ? std::get<Shape>(get(evaluation.getShape())).extents : Values());
        set(evaluation.getMemory(), result);
        runOperations(evaluation.getBody().front());
        return result;
      })
      .Case([&](hlfir::ConcatOp concatenation) {
        return texts.apply(
            "join", llvm::map_to_vector<0>(concatenation.getStrings(),
                                           [&](Value part) { return texts.get(get(part)); }));
      })
      .Case<fir::AssumedSizeExtentOp>([&](auto) { return emit.poison(emit.getIndexType()); })
      .Case<fir::BoxEleSizeOp, hlfir::GetLengthOp, hlfir::CmpCharOp, hlfir::IndexOp>([](auto) {
        return Opaque{"CHARACTER data may serve only as messages; use an INTEGER or LOGICAL"};
      })
      .Default([&](Operation *) {
        std::optional<Symbol> result = transform(op);
        return result ? *result : compute(op);
      });
}
