#include "ir/dialect/SetUp.h"

#include "ir/dialect/Interface.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;
namespace graupel::sdf {

ProgramOp getSetUp(ModuleOp module) {
  for (ModuleOp nested : module.getOps<ModuleOp>())
    if (auto programs = nested.getOps<ProgramOp>();
        nested.getSymName() == kSetUpModule && !programs.empty())
      return *programs.begin();
  return {};
}

Block::BlockArgListType getPassedArguments(ProgramOp program) {
  unsigned count = program.getNumArguments();
  while (count > 0 && program.getArgAttr(count - 1, kKeptAttr))
    --count;
  return program.getBody()->getArguments().take_front(count);
}

SmallVector<Value> getSteadyArguments(ProgramOp program) {
  Interface interface = Interface::read(program).value_or(Interface());
  llvm::StringSet<> names;
  for (const SourceProcedure &init : interface.inits)
    for (const SourceDummy &dummy : init.dummies)
      for (const Part &part : dummy.parts)
        names.insert(part.argument);
  SmallVector<Value> steady;
  for (BlockArgument argument : getPassedArguments(program))
    if (names.contains(getName(argument)) &&
        program.getIntent(argument.getArgNumber()) == Intent::In)
      steady.push_back(argument);
  return steady;
}

bool mayNeedSetUp(ModuleOp module) {
  auto runsInitialiser = [](ProgramOp program) {
    return llvm::any_of(Interface::read(program).value_or(Interface()).inits,
                        [](const SourceProcedure &init) { return !init.onlyOnHost; });
  };
  return !getSetUp(module) && llvm::any_of(module.getOps<ProgramOp>(), runsInitialiser);
}

/// The type by which the set-up writes a kept argument.
static Type getWrittenType(Type type) {
  if (isa<ArrayType>(type))
    return type;
  MLIRContext *context = type.getContext();
  return ArrayType::get(context, {}, type.isInteger(1) ? IntegerType::get(context, 32) : type);
}

LogicalResult verifySetUp(ProgramOp entry) {
  ProgramOp setUp = getSetUp(cast<ModuleOp>(entry->getParentOp()));
  size_t passed = getPassedArguments(entry).size();
  llvm::StringMap<BlockArgument> unmatched;
  if (setUp)
    for (BlockArgument argument : setUp.getArguments())
      unmatched[getName(argument)] = argument;
  for (BlockArgument argument : entry.getArguments()) {
    bool isKept = argument.getArgNumber() >= passed;
    BlockArgument other = unmatched.lookup(getName(argument));
    unmatched.erase(getName(argument));
    if (!other && !isKept)
      continue;
    if (!other || entry.getIntent(argument.getArgNumber()) != Intent::In ||
        other.getType() != (isKept ? getWrittenType(argument.getType()) : argument.getType()) ||
        setUp.getIntent(other.getArgNumber()) != (isKept ? Intent::Out : Intent::In))
      return emitError(entry.getLoc())
             << "the entry and its set-up do not agree on the argument '" << getName(argument)
             << "'; start again from the lifted source";
  }
  if (!unmatched.empty())
    return emitError(setUp.getLoc())
           << "the entry lacks the set-up's argument '" << unmatched.begin()->first() << "'";
  return success();
}

HiddenSetUp::HiddenSetUp(ModuleOp module) : module(module) {
  if (ProgramOp program = getSetUp(module)) {
    hidden = program->getParentOp();
    hidden->remove();
  }
}

HiddenSetUp::~HiddenSetUp() {
  if (hidden)
    module.push_back(hidden);
}

} // namespace graupel::sdf
