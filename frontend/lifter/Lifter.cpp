#include "frontend/lifter/Lifter.h"

#include "frontend/lifter/DeadCode.h"
#include "frontend/lifter/Interpreter.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Lifter::Lifter(Compilation &compilation, Block *body, Location loc, const ErrorPlan *plan)
    : compilation(compilation), emit(body, loc), refusals(emit), path(emit),
      control(emit, refusals, path), errorExits(*this, plan),
      memory(emit, refusals, path, control, texts, errorExits),
      texts(compilation.phrases, emit, refusals, path, memory, errorExits),
      descriptors(emit, refusals, path, memory), failures(emit, path, memory),
      assignments(emit, refusals, path, control, memory, descriptors, texts, failures),
      constants(compilation, emit, memory, descriptors, texts, assignments),
      globals(compilation, emit, refusals, path, memory, assignments, constants),
      interpreter(std::make_unique<Interpreter>(*this)) {}

Lifter::~Lifter() = default;

Symbol Lifter::runProcedure(func::FuncOp procedure, ArrayRef<Symbol> actuals) {
  return interpreter->runProcedure(procedure, actuals);
}

void Lifter::finish() {
  emit.finish();
  removeDeadCode(compilation.module);
  removeUncalledFunctions(compilation.module);
  refusals.addSurvivors(compilation.module);
}
