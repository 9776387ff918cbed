#include "codegen/library/SetUp.h"

#include "codegen/MachineCode.h"
#include "ir/dialect/SetUp.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Linker/Linker.h"

using namespace mlir;
using namespace graupel;

static llvm::StringMap<Value> getArgumentsByName(sdf::ProgramOp program) {
  llvm::StringMap<Value> arguments;
  if (program)
    for (Value argument : program.getArguments())
      arguments[sdf::getName(argument)] = argument;
  return arguments;
}

static sdf::ProgramOp getSetUpOf(sdf::ProgramOp entry) {
  return sdf::getSetUp(cast<ModuleOp>(entry->getParentOp()));
}

static Dummy describeKept(Value argument, bool isForGpu) {
  auto array = dyn_cast<sdf::ArrayType>(argument.getType());
  return {sdf::getName(argument).str(),
          *getAbiType(array ? array.getElementType() : argument.getType(), /*isLogical=*/false),
          GRAUPEL_IN,
          array ? array.getRank() : 0,
          {},
          array && isForGpu};
}

void graupel::describeSetUp(sdf::ProgramOp entry, Description &description) {
  llvm::StringMap<Value> ofSetUp = getArgumentsByName(getSetUpOf(entry));
  size_t passed = sdf::getPassedArguments(entry).size();
  SmallVector<graupel_cut> &cuts = description.columns.cuts;
  for (auto [index, argument] : llvm::enumerate(entry.getArguments())) {
    bool isShared = ofSetUp.contains(sdf::getName(argument));
    if (isShared && index < cuts.size() && cuts[index].role != GRAUPEL_WHOLE)
      cuts.clear();
    bool isUsed = !llvm::all_of(argument.getUsers(),
                                llvm::IsaPred<sdf::ShapeOp, sdf::ExpectOp, sdf::ExtentOp>);
    if (index < passed)
      description.uses.push_back((isUsed ? GRAUPEL_USED_BY_ENTRY : 0) |
                                 (isShared ? GRAUPEL_USED_BY_SET_UP : 0));
    else
      description.kept.push_back(describeKept(argument, description.gpu != nullptr));
  }
}

LogicalResult graupel::addSetUp(sdf::ProgramOp entry, const Target &target, llvm::Module &code) {
  sdf::ProgramOp setUp = getSetUpOf(entry);
  if (!setUp)
    return success();
  // Its copy takes all the entry's arguments, in their order. Without a mode its math is strict.
  OwningOpRef<ModuleOp> module = ModuleOp::create(setUp.getLoc());
  auto builder = OpBuilder::atBlockBegin(module->getBody());
  auto copy = sdf::ProgramOp::create(builder, setUp.getLoc(), setUp.getSymName());
  llvm::StringMap<Value> ofSetUp = getArgumentsByName(setUp);
  IRMapping copies;
  for (Value argument : entry.getArguments()) {
    Value own = ofSetUp.lookup(sdf::getName(argument));
    sdf::Intent intent =
        own ? setUp.getIntent(cast<BlockArgument>(own).getArgNumber()) : sdf::Intent::In;
    Value model = own ? own : argument;
    copies.map(model,
               copy.addArgument(sdf::getName(model), model.getType(), intent, model.getLoc()));
  }
  builder.setInsertionPointToStart(copy.getBody());
  for (Operation &op : *setUp.getBody())
    builder.clone(op, copies);

  std::unique_ptr<llvm::Module> compiled =
      compileKernel(*module, Target::baseline(target.triple), code.getContext());
  if (!compiled)
    return failure();
  for (StringRef part : {"plan", "run", "slots"})
    compiled->getNamedValue(("graupel_kernel_" + part).str())->setName("graupel_set_up_" + part);
  if (llvm::Linker::linkModules(code, std::move(compiled)))
    return emitError(setUp.getLoc()) << "internal error: cannot link the set-up";
  return success();
}
