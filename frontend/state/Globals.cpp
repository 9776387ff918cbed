#include "frontend/state/Globals.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Symbol Globals::addressOf(fir::AddrOfOp op) {
  StringRef symbol = op.getSymbol().getRootReference();
  auto global = dyn_cast_if_present<fir::GlobalOp>(compilation.sources.findDefinition(symbol, op));
  SourceName source = demangle(symbol);
  if (!global)
    return Opaque{"'" + source.name + "' is not data that the sources define; add its file"};
  ModuleVariables &variables = compilation.variables;
  auto [known, isNew] = globals.try_emplace(global);
  if (isNew)
    known->second = variables.isConstant(global) ? constants.lift(global)
                                                 : Opaque{variables.explainRefusal(global)};
  else if (!std::holds_alternative<Opaque>(known->second))
    if (std::string risk = variables.explainRisk(global); !risk.empty())
      compilation.warnings.push_back({global.getLoc(), risk});
  return known->second;
}

void Globals::createModuleVariables() {
  for (fir::GlobalOp global : compilation.sources.collect<fir::GlobalOp>()) {
    SourceName source = demangle(global.getSymName());
    if (global.getConstant() || !global.isInitialized() || source.module.empty() ||
        !source.procedure.empty() || global.getSymName().contains('.') ||
        compilation.sources.isVolatile(source) ||
        llvm::is_contained(compilation.variables.getPassed(), global))
      continue;
    emit.moveTo(global.getLoc());
    Type type = global.getType();
    Symbol initial = constants.lift(global);
    if (!compilation.variables.mayBeWritten(global)) {
      // Without an initial value, it is the host that sets it.
      if (global.getRegion().empty() || !isa<fir::ZeroOp>(global.getBlock().front()))
        globals[global] = initial;
      continue;
    }
    Variable variable =
        memory.allocate(source.name, fir::unwrapSequenceType(type), getStaticExtents(emit, type));
    size_t before = refusals.size();
    if (isa<fir::BoxType>(type))
      path.remember({variable.object, {}}, Null());
    else
      assignments.assign(initial, variable);
    // A component that cannot be lifted matters only where it is used.
    refusals.truncate(before);
    forEachLeaf(*variable.object, [](Object &leaf) { leaf.written = false; });
    globals[global] = variable;
  }
}

void Globals::sealModuleVariables() {
  for (auto &[global, symbol] : globals) {
    auto *variable = std::get_if<Variable>(&symbol);
    if (!variable || !compilation.variables.mayBeWritten(cast<fir::GlobalOp>(global)))
      continue;
    emit.moveTo(global->getLoc());
    forEachLeaf(*variable->object, [&](Object &leaf) {
      if (leaf.written)
        return;
      leaf.kind = Object::Kind::Refused;
      leaf.objection = "the module variable '" + leaf.name +
                       "' is not set by the procedure that --init names; name what sets it with a "
                       "further --init, or pass it as an argument";
      if (leaf.read)
        refusals.add(leaf.objection);
    });
  }
  // That covers what module variables point to; the initialiser's locals are out of reach.
  for (Object &object : memory.getObjects())
    if (object.objection.empty() && !object.argument)
      object.objection =
          "the module variable '" + object.name +
          "' is assigned after start-up, and would carry a value from one call to "
          "the next; make it a local variable or an argument, or pass --module-state=host";
}
