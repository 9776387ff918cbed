#include "frontend/messages/ErrorExits.h"

#include "frontend/lifter/Lifter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Term = ErrorPlan::Term;

/// On a marker: the number of its survey, or for the end of procedure `p`, `-1 - p`.
static constexpr StringLiteral kMarkerAttr = "survey";

void ErrorExits::noteObject(Object &object, Location declaration) {
  // One statement may have several temporaries.
  if (object.name == "tmp")
    return;
  ErrorPlan::Key key{calls.size(), declaration.getAsOpaquePointer(), object.name};
  keys[&object] = key;
  scopes.back()[key] = &object;
}

void ErrorExits::noteSibling(Object &object, Object &model) {
  if (auto own = keys.find(&object); own != keys.end()) {
    scopes.back().erase(own->second);
    keys.erase(own);
  }
  ErrorPlan::Key key = keys.lookup(&model);
  if (find(key) != &model)
    return;
  std::get<std::string>(key) = object.name;
  keys[&object] = key;
  scopes[std::get<size_t>(key)][key] = &object;
}

Object *ErrorExits::find(const ErrorPlan::Key &key) const {
  size_t depth = std::get<size_t>(key);
  return depth < scopes.size() && scopes[depth].contains(key) ? scopes[depth].at(key) : nullptr;
}

void ErrorExits::noteWrite(Object &object, Value value, bool isScalar) {
  if (blocks.empty())
    return;
  BlockEnd &block = blocks.back().first;
  if (!isScalar || isa<FloatType>(object.element))
    block.works |= isa<BlockArgument>(object.container);
  else if (getConstant(value) != 0 || object.element.isInteger(1))
    block.integers.push_back(&object);
}

void ErrorExits::noteMessage() {
  if (!blocks.empty())
    blocks.back().first.hasMessage = true;
}

void ErrorExits::enterCall(Operation *call) {
  calls.push_back(call);
  scopes.emplace_back();
}

void ErrorExits::leaveCall() {
  calls.pop_back();
  scopes.pop_back();
}

void ErrorExits::enterBlock() { blocks.emplace_back(BlockEnd(), lifter.emit.getInsertionBlock()); }

ErrorPlan::Site ErrorExits::getSite(Block &block) const {
  ErrorPlan::Site site = calls;
  site.push_back(&block);
  return site;
}

/// An operation that does nothing, and that goes with the code around it if that is rolled back.
Operation *ErrorExits::addMarker(int64_t number) {
  FoldingBuilder &emit = lifter.emit;
  Operation *marker = ub::PoisonOp::create(emit, emit.loc, emit.getIndexType());
  marker->setAttr(kMarkerAttr, emit.getI64IntegerAttr(number));
  return marker;
}

void ErrorExits::leaveBlock(Block &block) {
  auto [end, home] = std::move(blocks.back());
  blocks.pop_back();
  if (!blocks.empty()) {
    BlockEnd &outer = blocks.back().first;
    outer.works |= end.works;
    // What a callee always does, its caller does too.
    if (home == blocks.back().second) {
      outer.hasMessage |= end.hasMessage;
      outer.integers.append(end.integers);
    }
  }
  if (lifter.path.isDead())
    return;
  if (plan && !plan->exits.empty())
    if (auto exit = plan->exits.find(getSite(block)); exit != plan->exits.end())
      takeExit(exit->second);
  if (!isSurveying)
    return;

  // Every run of a block is surveyed, since the plan will hold for all of them.
  Operation *last = &block.back();
  auto jump = dyn_cast<cf::BranchOp>(last);
  bool returns = isa<func::ReturnOp>(last);
  end.jumps = (jump && jump.getDest() != block.getNextNode()) || (returns && block.getNextNode());
  end.isTail = !end.jumps && (returns || (jump && !jump.getDest()->getNextNode()));
  end.marker = addMarker(surveys.size());
  Survey &survey =
      surveys.emplace_back(Survey{std::move(end), getSite(block), procedures.size() - 1, {}});
  if (!survey.end.hasMessage &&
      (survey.end.integers.empty() || !(jump || returns || isa<fir::IfOp>(block.getParentOp()))))
    return;
  for (const auto &scope : scopes)
    for (const auto &[key, object] : scope)
      if (object->kind == Object::Kind::Numeric && object->isScalar) {
        survey.variables.emplace_back(key, object);
        if (Value value = lifter.path.peek(*object))
          survey.end.known[object->container] = value;
      }
}

void ErrorExits::begin(Outputs returned) {
  isSurveying = !plan && !returned.texts.empty() && !returned.integers.empty();
  for (Object *integer : returned.integers)
    if (plan && plan->codes.contains(keys.lookup(integer))) {
      Variable mirror = lifter.memory.allocate("tmp", integer->element, {});
      mirror.object->argument = true;
      lifter.memory.write(lifter.emit.number(integer->element, 0), mirror);
      integer->mirror = mirror.object;
    }
  procedures.push_back(std::move(returned));
}

/// Null if a variable is out of reach, which the survey's may not have been.
Value ErrorExits::evaluate(const Term &term) {
  FoldingBuilder &emit = lifter.emit;
  if (term.constant)
    return emit.constant(term.constant);
  if (!term.operation) {
    Object *object = find(term.variable);
    if (!object || object->kind != Object::Kind::Numeric)
      return {};
    return lifter.memory.read(viewAll(lifter.emit, object));
  }
  Values operands;
  for (const Term &operand : term.operands)
    if (!operands.emplace_back(evaluate(operand)))
      return {};
  OperationState state(emit.loc, *term.operation, operands, term.type, term.attributes.getValue());
  return emit.simplify(emit.create(state));
}

void ErrorExits::addField(Values &reply, size_t position, const Text &text) {
  auto number = [&](size_t value) { return lifter.emit.number(lifter.emit.getI32Type(), value); };
  reply.append({number(position + 1), text.selector, number(text.integers.size()),
                number(text.reals.size())});
  reply.append(text.integers);
  reply.append(text.reals);
  replied[procedures.back().texts[position]].insert_range(text.phrases);
}

static void checkSize(Lifter &lifter, const Values &reply) {
  if (reply.size() > sdf::kMostReported)
    lifter.refusals.add(
        "the texts and codes that are returned here hold too many numbers; write fewer "
        "into them, or return the numbers in arguments of their own");
}

/// An initialiser runs within the entry's call, whose arguments are not those of its error.
void ErrorExits::fail(const std::string &message, const Values &reply) {
  checkSize(lifter, reply);
  lifter.failures.failWithReply(message, procedures.back().isInit ? Values() : reply);
}

void ErrorExits::takeExit(const ErrorPlan::Exit &exit) {
  FoldingBuilder &emit = lifter.emit;
  const Outputs &outputs = procedures.back();
  for (const auto &[key, phrase] : exit.phrases) {
    Value selector = evaluate({{}, key, {}, {}, {}, {}});
    if (!selector || getConstant(selector) != phrase)
      return;
  }
  Values reply;
  for (const ErrorPlan::Field &field : exit.fields) {
    Values values;
    for (const Term &term : field.values)
      if (!values.emplace_back(evaluate(term)))
        return;
    size_t position = field.tag - 1;
    if (position >= outputs.texts.size()) {
      reply.append({emit.number(emit.getI32Type(), field.tag), values.front()});
      outputs.integers[position - outputs.texts.size()]->replied = true;
    } else if (!field.phrase) {
      addField(reply, position, lifter.texts.read(*outputs.texts[position]));
    } else {
      Text text{{*field.phrase}, emit.number(emit.getI32Type(), *field.phrase), {}, {}};
      for (Value value : values)
        (isa<FloatType>(value.getType()) ? text.reals : text.integers).push_back(value);
      addField(reply, position, text);
    }
  }
  fail(exit.message, reply);
}

/// The check at the procedure's end, for the errors that no exit of the plan has taken.
void ErrorExits::failIfRaised() {
  FoldingBuilder &emit = lifter.emit;
  const Outputs &outputs = procedures.back();
  auto is = [&](arith::CmpIPredicate relation, Value value, int64_t number) {
    return emit.compare(relation, value, emit.number(value.getType(), number));
  };
  Value raised = emit.boolean(false);
  for (Object *code : outputs.integers)
    if (code->mirror)
      raised = emit.pure<arith::OrIOp>(
          is(arith::CmpIPredicate::ne, lifter.memory.read(viewAll(lifter.emit, code->mirror)), 0),
          raised);

  auto failWith = [&](size_t position, unsigned phrase) {
    Values reply;
    for (auto [place, object] : llvm::enumerate(outputs.texts)) {
      Text text = lifter.texts.read(*object);
      if (place == position)
        text.phrases = {phrase};
      addField(reply, place, text);
    }
    for (auto [place, code] : llvm::enumerate(outputs.integers))
      if (code->mirror)
        reply.append({emit.number(emit.getI32Type(), outputs.texts.size() + place + 1),
                      lifter.memory.read(viewAll(lifter.emit, code->mirror))});
    fail(describe(lifter.texts.book[phrase]), reply);
  };
  lifter.control.when(raised, [&] {
    for (auto [position, object] : llvm::enumerate(outputs.texts)) {
      Text text = lifter.texts.read(*object);
      // Of several texts, one that every call returns is no message.
      if (outputs.texts.size() > 1 && text.phrases.size() == 1)
        continue;
      for (unsigned phrase : text.phrases)
        if (isMessage(lifter.texts.book[phrase]))
          lifter.control.when(is(arith::CmpIPredicate::eq, text.selector, phrase),
                              [&, position = position] { failWith(position, phrase); });
    }
  });
}

void ErrorExits::end() {
  if (isSurveying && !lifter.path.isDead())
    addMarker(-static_cast<int64_t>(procedures.size()));
  isSurveying = false;
  failIfRaised();
  if (lifter.path.isDead() || procedures.back().isInit)
    return;
  Values reply;
  for (auto [position, object] : llvm::enumerate(procedures.back().texts))
    if (Text text = lifter.texts.read(*object); object->written && !lifter.texts.getLiteral(text))
      addField(reply, position, text);
  checkSize(lifter, reply);
  if (!reply.empty())
    sdf::ReplyOp::create(lifter.emit, lifter.emit.loc, reply);
}

/// Erases the stores that only the failure follows. They would tie a loop's iterations together.
static void eraseLastStores(sdf::FailOp fail, const DenseSet<Value> &codes) {
  DenseSet<Value> used;
  for (Operation *next = fail->getPrevNode(); next;) {
    Operation &op = *std::exchange(next, next->getPrevNode());
    auto write = dyn_cast<sdf::WriteOp>(op);
    Value container = write && write.getIndices().empty() ? write.getContainer() : Value();
    if (container && !used.contains(container) &&
        (!isa<BlockArgument>(container) || codes.contains(container)))
      op.erase();
    else
      op.walk([&](sdf::ReadOp read) { used.insert(read.getContainer()); });
  }
}

ErrorPlan ErrorExits::finish(sdf::ProgramOp program) {
  SmallVector<Operation *> markers;
  std::vector<Survey> kept;
  std::vector<Operation *> ends(procedures.size());
  program.walk([&](ub::PoisonOp op) {
    auto number = op->getAttrOfType<IntegerAttr>(kMarkerAttr);
    if (!number)
      return;
    markers.push_back(op);
    if (number.getInt() < 0)
      ends[-1 - number.getInt()] = op;
    else
      kept.push_back(std::move(surveys[number.getInt()]));
  });
  ErrorPlan found;
  for (auto [position, end] : llvm::enumerate(ends))
    if (end && lifter.refusals.empty()) {
      std::vector<Survey> own;
      llvm::copy_if(kept, std::back_inserter(own), [position = position](const Survey &survey) {
        return survey.procedure == position;
      });
      planExits(found, lifter.texts, procedures[position], own, end, keys);
    }
  for (Operation *marker : markers)
    marker->erase();

  if (plan && !plan->exits.empty()) {
    DenseSet<Value> codes;
    for (Object *integer : procedures.back().integers)
      if (integer->replied)
        codes.insert(integer->container);
    SmallVector<sdf::FailOp> failures;
    program.walk([&](sdf::FailOp fail) { failures.push_back(fail); });
    for (sdf::FailOp fail : failures)
      eraseLastStores(fail, codes);
  }
  return found;
}
