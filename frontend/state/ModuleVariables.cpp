#include "frontend/state/ModuleVariables.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

ModuleVariables::ModuleVariables(const Sources &sources, const LiftOptions &options,
                                 ModuleState owner, func::FuncOp entry,
                                 ArrayRef<func::FuncOp> inits)
    : sources(sources), owner(owner) {
  SmallVector<func::FuncOp> lifted = findReachable(sources, entry, getSkippedCalls(options));
  ofEntry.insert_range(lifted);
  ofInits.insert_range(findReachable(sources, inits, getSkippedCalls(options)));

  SetVector<fir::GlobalOp> used;
  for (func::FuncOp procedure : lifted)
    procedure.walk([&](fir::AddrOfOp address) {
      if (isOnlyDeclared(address))
        return;
      auto global = dyn_cast_if_present<fir::GlobalOp>(
          sources.findDefinition(address.getSymbol().getRootReference(), address));
      // The others are Flang's own, and COMMON blocks.
      SourceName name = global ? sources.getVariableName(global.getSymName()) : SourceName();
      if (!(name.module.empty() && name.procedure.empty()) && !global.getSymName().contains('.'))
        used.insert(global);
    });
  for (fir::GlobalOp global : used)
    if (isHostOwned(global) ||
        (owner != ModuleState::Unstated && isChangedByEntry(global) &&
         (owner == ModuleState::Host || !findEffectsIn(global, ofInits).changes())))
      passed.push_back(global);

  Procedures named = ofEntry;
  if (liftsInitializers())
    named.insert_range(ofInits);
  for (Operation *procedure : named)
    procedure->walk([&](hlfir::DesignateOp op) {
      if (StringAttr component = op.getComponentAttr())
        components.insert(component);
    });
}

ArrayRef<ModuleVariables::Use> ModuleVariables::findUses(fir::GlobalOp global) {
  auto [entry, isNew] = uses.try_emplace(global);
  if (!isNew)
    return entry->second;
  // Only a variable that other modules can assign may be assigned under another name. That
  // matters if the library is to own it.
  SourceName source = sources.getVariableName(global.getSymName());
  SmallVector<fir::AddrOfOp> found;
  if (!sources.isExposed(source) || owner == ModuleState::Host) {
    found = sources.collect<fir::AddrOfOp>(source.name);
  } else {
    if (addresses.empty())
      for (fir::AddrOfOp address : sources.collect<fir::AddrOfOp>())
        addresses[address.getSymbol().getRootReference()].push_back(address);
    found = addresses.lookup(global.getSymName());
  }
  for (fir::AddrOfOp address : found)
    if (address.getSymbol().getRootReference() == global.getSymName() && !isOnlyDeclared(address))
      entry->second.push_back(
          {address->getParentOfType<func::FuncOp>(), findEffects(address, sources)});
  return entry->second;
}

Effects ModuleVariables::findEffectsIn(fir::GlobalOp global, const Procedures &procedures) {
  Effects effects;
  for (const Use &use : findUses(global))
    if (procedures.contains(use.procedure))
      effects |= use.effects;
  return effects;
}

/// A submodule sees its module's private variables, and may be missing from the sources.
std::string ModuleVariables::findMissingProcedure(const SourceName &variable) const {
  if (!variable.procedure.empty() || sources.getSeparateProcedures(variable.module).empty())
    return "";
  llvm::StringSet<> defined;
  for (func::FuncOp procedure : sources.collect<func::FuncOp>(variable.module))
    if (SourceName name = demangle(procedure.getName());
        !procedure.isDeclaration() && name.module == variable.module)
      defined.insert(name.name);
  for (const std::string &name : sources.getSeparateProcedures(variable.module))
    if (!defined.contains(name))
      return name;
  return "";
}

bool ModuleVariables::mayBeWritten(fir::GlobalOp global) {
  SourceName source = sources.getVariableName(global.getSymName());
  return !global.getConstant() &&
         (sources.isVolatile(source) ||
          llvm::any_of(findUses(global), [](const Use &use) { return use.effects.changes(); }) ||
          (!sources.isExposed(source) && !findMissingProcedure(source).empty()));
}

bool ModuleVariables::isConstant(fir::GlobalOp global) {
  if (global.getConstant())
    return true;
  // C may assign a variable that has a binding label, and anyone the target of a pointer.
  bool isReachable = sources.isExposed(demangle(global.getSymName())) ||
                     (isa<fir::BaseBoxType>(global.getType()) && owner == ModuleState::Host &&
                      demangle(global.getSymName()).procedure.empty());
  return !isReachable && !mayBeWritten(global);
}

bool ModuleVariables::isHostOwned(fir::GlobalOp global) {
  SourceName source = sources.getVariableName(global.getSymName());
  return owner == ModuleState::Host && !source.module.empty() && source.procedure.empty() &&
         !source.inSubmodule && !isConstant(global);
}

bool ModuleVariables::isChangedByEntry(fir::GlobalOp global) {
  return !global.getConstant() && findEffectsIn(global, ofEntry).changes();
}

bool ModuleVariables::isReboundElsewhere(fir::GlobalOp global) {
  return llvm::any_of(findUses(global), [&](const Use &use) {
    return use.effects.rebinds && !ofEntry.contains(use.procedure);
  });
}

bool ModuleVariables::isSteady(fir::GlobalOp global) {
  return !sources.isVolatile(sources.getVariableName(global.getSymName())) &&
         findEffectsIn(global, ofInits).writes && !isChangedByEntry(global) &&
         llvm::all_of(findUses(global), [&](const Use &use) {
           return !use.effects.writes || ofInits.contains(use.procedure);
         });
}

ModuleVariables::Audience ModuleVariables::findAudience(fir::GlobalOp global) {
  if (!isHostOwned(global))
    return Audience::Nobody;
  SourceName source = sources.getVariableName(global.getSymName());
  SmallVector<func::FuncOp> readers, writers;
  for (const Use &use : findUses(global)) {
    if (ofEntry.contains(use.procedure))
      continue;
    if (use.effects.reads && global.getTarget())
      return Audience::Certainly;
    if (use.effects.reads)
      readers.push_back(use.procedure);
    if (use.effects.writes && use.procedure && !ofInits.contains(use.procedure))
      writers.push_back(use.procedure);
  }
  // Another procedure that sets it, and its callees, may use it for scratch as the entry does.
  writers = findReachable(sources, writers);
  if (sources.isVolatile(source) || llvm::any_of(readers, [&](func::FuncOp reader) {
        return !llvm::is_contained(writers, reader) && !ofInits.contains(reader);
      }))
    return Audience::Certainly;
  bool isVisible = sources.isExposed(demangle(global.getSymName())) ||
                   sources.isProtected(source) || !findMissingProcedure(source).empty();
  return isVisible || !readers.empty() ? Audience::Possibly : Audience::Nobody;
}

std::string ModuleVariables::explainRefusal(fir::GlobalOp global) {
  SourceName source = sources.getVariableName(global.getSymName());
  if (!source.procedure.empty())
    return "'" + source.name +
           "' keeps its value between calls (it has SAVE or an initial value), and a call may read "
           "it before it assigns it; assign it first, or make it an argument or a module variable";
  if (liftsInitializers() && isChangedByEntry(global))
    return "the module variable '" + source.name +
           "' is assigned after start-up, and may carry a value from one call to the next; make "
           "it a local variable or an argument, or pass --module-state=host";
  std::string start = "the module variable '" + source.name + "' can change outside the entry; ";
  if (source.inSubmodule && owner == ModuleState::Host)
    return start +
           "declare it in the module and not in a submodule, or pass --module-state=library "
           "and name the procedure that sets it with --init";
  if (std::string missing = sources.isExposed(source) ? "" : findMissingProcedure(source);
      !missing.empty())
    return start + "add the file of the submodule that defines '" + missing + "'";
  return start + "name the procedure that sets it with --init, take the host's value with "
                 "--module-state=host, pass it as an argument, or make it a PARAMETER";
}

std::string ModuleVariables::explainRisk(fir::GlobalOp global) {
  SourceName source = demangle(global.getSymName());
  if (owner != ModuleState::Unstated || isConstant(global) || !source.procedure.empty())
    return "";
  if (sources.isExposed(source))
    return "the library has its own copy of the public module variable '" + source.name +
           "', and does not see what the host assigns to it; pass --module-state=host, or "
           "--module-state=library if the host never does";
  for (const Use &use : findUses(global))
    if (func::FuncOp setter = use.procedure;
        setter && use.effects.writes && !ofEntry.contains(setter) && !ofInits.contains(setter))
      return "the library has its own copy of the module variable '" + source.name +
             "', and does not see what '" + demangle(setter.getName()).name +
             "' assigns to it; if the host calls that, pass --module-state=host";
  return "";
}
