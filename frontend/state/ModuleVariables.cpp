#include "frontend/state/ModuleVariables.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

SmallVector<func::FuncOp> frontend::findReachable(const Sources &sources,
                                                  ArrayRef<func::FuncOp> roots) {
  SetVector<func::FuncOp, SmallVector<func::FuncOp>> reached;
  reached.insert_range(roots);
  for (size_t next = 0; next < reached.size(); ++next)
    func::FuncOp(reached[next]).walk([&](fir::CallOp call) {
      if (call.getCallee())
        if (auto callee = dyn_cast_if_present<func::FuncOp>(
                sources.findDefinition(call.getCallee()->getRootReference(), call)))
          reached.insert(callee);
    });
  return reached.takeVector();
}

static bool isUnused(Operation *op) {
  return llvm::all_of(op->getUsers(), [](Operation *user) {
    return isa<hlfir::DeclareOp, fir::VolatileCastOp>(user) && isUnused(user);
  });
}

bool frontend::isOnlyDeclared(fir::AddrOfOp address) { return isUnused(address); }

/// Whether a value of this type is a copy of data, through which nothing can be reached.
static bool isData(Type type) {
  return fir::isa_trivial(type) || isa<hlfir::ExprType, fir::ShapeType>(type);
}

/// Whether every use of this address is known to read at most. `seen` ends recursive calls.
static bool isOnlyRead(Value address, const Sources &sources, DenseSet<Value> &seen) {
  if (!seen.insert(address).second)
    return true;
  return llvm::all_of(address.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    auto viewsAreOnlyRead = [&] {
      return llvm::all_of(user->getResults(), [&](Value view) {
        return isData(view.getType()) || isOnlyRead(view, sources, seen);
      });
    };
    return llvm::TypeSwitch<Operation *, bool>(user)
        .Case<hlfir::DeclareOp, hlfir::DesignateOp, hlfir::ParentComponentOp, hlfir::CopyInOp,
              fir::EmboxOp, fir::ReboxOp, fir::BoxAddrOp, fir::EmboxCharOp, fir::UnboxCharOp>(
            [&](auto) { return viewsAreOnlyRead(); })
        // An address that becomes an integer, as in C_LOC, may go anywhere.
        .Case([&](fir::ConvertOp op) { return !isData(op.getType()) && viewsAreOnlyRead(); })
        // A pointer's target is not followed.
        .Case([](fir::LoadOp op) {
          return isData(op.getType()) || isa<fir::CharacterType>(op.getType());
        })
        .Case([&](fir::CallOp call) {
          if (!call.getCallee())
            return false;
          StringRef name = call.getCallee()->getRootReference();
          auto callee = dyn_cast_if_present<func::FuncOp>(sources.findDefinition(name, user));
          if (callee && use.getOperandNumber() < callee.getNumArguments())
            return isOnlyRead(callee.getArgument(use.getOperandNumber()), sources, seen);
          return name.starts_with("_FortranAioOutput");
        })
        .Case([&](hlfir::AssignOp) { return use.getOperandNumber() == 0; })
        // Whether the copy that goes back has changed is seen at the CopyInOp.
        .Case([](hlfir::CopyOutOp) { return true; })
        .Case([&](hlfir::YieldOp) {
          auto assignment = dyn_cast<hlfir::RegionAssignOp>(user->getParentOp());
          if (!assignment)
            return isa<hlfir::WhereOp, hlfir::ElseWhereOp>(user->getParentOp());
          return user->getParentRegion() == &assignment.getRhsRegion() &&
                 !assignment.isPointerAssignment() &&
                 (assignment.getUserDefinedAssignment().empty() ||
                  isOnlyRead(assignment.getUserAssignmentRhs(), sources, seen));
        })
        .Case<fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp, fir::IsContiguousBoxOp>(
            [](auto) { return true; })
        // HLFIR's intrinsics, which make values of their operands.
        .Default([&](Operation *) {
          return isa<hlfir::hlfirDialect>(user->getDialect()) && user->getNumResults() == 1 &&
                 user->getNumRegions() == 0 && isData(user->getResult(0).getType());
        });
  });
}

ModuleVariables::ModuleVariables(const Sources &sources, ModuleState owner, func::FuncOp entry,
                                 ArrayRef<func::FuncOp> inits)
    : sources(sources), owner(owner) {
  SmallVector<func::FuncOp> roots(inits);
  roots.push_back(entry);
  reached = findReachable(sources, roots);
  if (owner != ModuleState::Host) {
    needed.assign(inits);
    return;
  }
  SmallVector<fir::GlobalOp> wanted = findUsed(entry);
  for (func::FuncOp init : llvm::reverse(inits)) {
    SmallVector<func::FuncOp> own = findReachable(sources, init);
    auto isInInit = [&](fir::AddrOfOp writer) {
      return llvm::is_contained(own, writer->getParentOfType<func::FuncOp>());
    };
    if (llvm::any_of(wanted, [&](fir::GlobalOp global) {
          return !isHostOwned(global) && llvm::any_of(findWriters(global), isInInit);
        })) {
      needed.push_back(init);
      wanted.append(findUsed(init));
    }
  }
}

ArrayRef<fir::AddrOfOp> ModuleVariables::findWriters(fir::GlobalOp global) {
  auto [entry, isNew] = writers.try_emplace(global);
  if (!isNew)
    return entry->second;
  // Only a variable that other modules can assign may be assigned under another name.
  SourceName source = sources.getVariableName(global.getSymName());
  SmallVector<fir::AddrOfOp> uses;
  if (!sources.isExposed(source)) {
    uses = sources.collect<fir::AddrOfOp>(source.name);
  } else {
    if (addresses.empty())
      for (fir::AddrOfOp address : sources.collect<fir::AddrOfOp>())
        addresses[address.getSymbol().getRootReference()].push_back(address);
    uses = addresses.lookup(global.getSymName());
  }
  for (fir::AddrOfOp address : uses)
    if (DenseSet<Value> seen; address.getSymbol().getRootReference() == global.getSymName() &&
                              !isOnlyDeclared(address) && !isOnlyRead(address, sources, seen))
      entry->second.push_back(address);
  return entry->second;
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
         (sources.isVolatile(source) || !findWriters(global).empty() ||
          (!sources.isExposed(source) && !findMissingProcedure(source).empty()));
}

bool ModuleVariables::isConstant(fir::GlobalOp global) {
  return global.getConstant() ||
         (!sources.isExposed(demangle(global.getSymName())) && !mayBeWritten(global));
}

bool ModuleVariables::isHostOwned(fir::GlobalOp global) {
  SourceName source = sources.getVariableName(global.getSymName());
  if (owner != ModuleState::Host || global.getConstant() || source.module.empty() ||
      !source.procedure.empty() || global.getSymName().contains('.'))
    return false;
  return sources.isExposed(source) || (sources.isProtected(source) && !isConstant(global));
}

SmallVector<fir::GlobalOp> ModuleVariables::findUsed(func::FuncOp root) const {
  SetVector<fir::GlobalOp, SmallVector<fir::GlobalOp>> used;
  for (func::FuncOp procedure : findReachable(sources, root))
    procedure.walk([&](fir::AddrOfOp address) {
      if (isOnlyDeclared(address))
        return;
      auto global = dyn_cast_if_present<fir::GlobalOp>(
          sources.findDefinition(address.getSymbol().getRootReference(), address));
      if (global && !global.getConstant())
        used.insert(global);
    });
  return used.takeVector();
}

SmallVector<fir::GlobalOp> ModuleVariables::findHostOwned(func::FuncOp root) {
  if (owner != ModuleState::Host)
    return {};
  SmallVector<fir::GlobalOp> used = findUsed(root);
  llvm::erase_if(used, [&](fir::GlobalOp global) { return !isHostOwned(global); });
  return used;
}

std::string ModuleVariables::explainRefusal(fir::GlobalOp global) {
  SourceName source = sources.getVariableName(global.getSymName());
  if (!source.procedure.empty())
    return "'" + source.name +
           "' keeps its value between calls (it has SAVE or an initial value); set it by an "
           "assignment, or pass it as an argument";
  std::string start = "the module variable '" + source.name + "' can change outside the entry; ";
  if (std::string missing = sources.isExposed(source) ? "" : findMissingProcedure(source);
      !missing.empty())
    return start + "add the file of the submodule that defines '" + missing + "'";
  bool isPublic = sources.isExposed(source) || sources.isProtected(source);
  return start + "name the procedure that sets it with --init, " +
         (isPublic ? "take the host's value with --module-state=host, " : "") +
         "pass it as an argument, or make it a PARAMETER";
}

std::string ModuleVariables::explainRisk(fir::GlobalOp global) {
  SourceName source = demangle(global.getSymName());
  if (owner == ModuleState::Library || isConstant(global) || isHostOwned(global) ||
      !source.procedure.empty())
    return "";
  if (sources.isExposed(source))
    return "the library has its own copy of the public module variable '" + source.name +
           "', and does not see what the host assigns to it; pass --module-state=host, or "
           "--module-state=library if the host never does";
  // Each use of an allocatable counts as a write, and so does the DEALLOCATE at the model's end.
  if (isa<fir::BaseBoxType>(global.getType()))
    return "";
  for (fir::AddrOfOp writer : findWriters(global))
    if (auto setter = writer->getParentOfType<func::FuncOp>();
        setter && !llvm::is_contained(reached, setter))
      return "the library has its own copy of the module variable '" + source.name +
             "', and does not see what '" + demangle(setter.getName()).name +
             "' assigns to it; if the host calls that before the entry, name it with a further "
             "--init";
  return "";
}
