#include "frontend/lifter/Guards.h"

#include "frontend/Hlfir.h"
#include "frontend/lifter/Conditions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static InFlightDiagnostic error(MLIRContext *context, const Guard &guard) {
  return emitError(UnknownLoc::get(context)) << "guard " << guard.name << ": ";
}

Value Guard::wrap(FoldingBuilder &emit, Value condition) const {
  return sdf::GuardOp::create(emit, emit.loc, emit.getI1Type(), name, condition, negated,
                              StringAttr());
}

static LogicalResult findIf(Guard &guard, StringRef file, unsigned line,
                            ArrayRef<func::FuncOp> procedures) {
  for (func::FuncOp procedure : procedures)
    procedure.walk([&](Operation *op) {
      auto loc = op->getLoc()->findInstanceOf<FileLineColLoc>();
      if (isSourceIf(op) && loc && loc.getLine() == line &&
          llvm::sys::path::filename(loc.getFilename()) == llvm::sys::path::filename(file))
        guard.places.insert(op);
    });
  MLIRContext *context = procedures.front()->getContext();
  if (guard.places.empty())
    return error(context, guard) << "no IF that the entry reaches starts at " << guard.where
                                 << "; give the line of the word IF, or a name from --emit=guards";
  if (guard.places.size() > 1)
    return error(context, guard) << guard.where << " holds more than one condition; assign the "
                                 << "one that is meant to a logical variable, and name that";
  guard.inverted = isInverted(*guard.places.begin());
  return success();
}

static LogicalResult findNamedIf(Guard &guard, ArrayRef<Condition> conditions,
                                 MLIRContext *context) {
  for (const Condition &condition : conditions)
    if (StringRef(condition.name).equals_insensitive(guard.where))
      guard.places.insert(condition.place);
  if (guard.places.empty())
    return error(context, guard) << "the entry reaches no IF named " << guard.where
                                 << "; its condition may have changed, so look at --emit=guards";
  guard.inverted = isInverted(*guard.places.begin());
  return success();
}

/// Shows the user which condition they have named.
static void announce(const Guard &guard, ArrayRef<Condition> conditions) {
  for (const Condition &condition : conditions)
    if (guard.places.contains(condition.place))
      emitRemark(shorten(condition.line))
          << "guard " << guard.name << " is " << condition.name << ": " << condition.text;
}

static LogicalResult findVariable(Guard &guard, ArrayRef<func::FuncOp> procedures) {
  std::string wanted = StringRef(guard.where).lower();
  SetVector<std::string, std::vector<std::string>, llvm::StringSet<>> owners;
  for (func::FuncOp procedure : procedures)
    procedure.walk([&](hlfir::DeclareOp declaration) {
      SourceName variable = demangle(declaration.getUniqName());
      std::string qualified = (variable.procedure.empty() ? variable.module : variable.procedure) +
                              "::" + variable.name;
      if ((variable.name != wanted && qualified != wanted) ||
          !isa<fir::LogicalType>(hlfir::getFortranElementType(declaration.getBase().getType())))
        return;
      guard.places.insert(declaration);
      owners.insert(qualified);
    });
  MLIRContext *context = procedures.front()->getContext();
  if (owners.empty())
    return error(context, guard) << "the entry reaches no logical variable '" << guard.where
                                 << "'; name one, or give the FILE:LINE of an IF";
  if (owners.size() > 1)
    return error(context, guard) << "'" << guard.where << "' is ambiguous; write one of "
                                 << llvm::join(owners, ", ");
  return success();
}

LogicalResult Guards::resolve(ArrayRef<std::string> requests, ArrayRef<func::FuncOp> procedures) {
  MLIRContext *context = procedures.front()->getContext();
  bool resolved = true;
  std::vector<Condition> conditions;
  if (!requests.empty())
    conditions = findConditions(procedures);
  for (StringRef request : requests) {
    auto [name, where] = request.split('=');
    Guard guard;
    guard.name = name;
    guard.negated = where.consume_front("!");
    guard.where = where;
    if (name.empty() || where.empty() ||
        !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
      return emitError(UnknownLoc::get(context))
             << "--guard needs NAME=[!]WHERE, with a name of letters, digits and underscores, not '"
             << request << "'";

    auto [file, digits] = where.rsplit(':');
    unsigned line = 0;
    if (llvm::to_integer(digits, line, 10))
      resolved &= succeeded(findIf(guard, file, line, procedures));
    else if (digits.starts_with_insensitive("if-"))
      resolved &= succeeded(findNamedIf(guard, conditions, context));
    else
      resolved &= succeeded(findVariable(guard, procedures));
    for (const Guard &other : guards) {
      if (other.name == guard.name)
        return error(context, guard) << "the name is given twice";
      if (llvm::any_of(guard.places, [&](Operation *op) { return other.places.contains(op); }))
        return error(context, guard) << guard.where << " is already guard " << other.name;
    }
    guards.push_back(std::move(guard));
  }
  if (resolved)
    for (const Guard &guard : guards)
      announce(guard, conditions);
  return success(resolved);
}

Guard *Guards::find(Operation *place) {
  auto found = llvm::find_if(guards, [&](Guard &guard) { return guard.places.contains(place); });
  return found == guards.end() ? nullptr : &*found;
}

LogicalResult Guards::checkAllPlaced(ModuleOp module) const {
  llvm::StringSet<> placed;
  module.walk([&](sdf::GuardOp op) { placed.insert(op.getName()); });
  for (const Guard &guard : guards)
    if (!placed.contains(guard.name))
      return error(module.getContext(), guard)
             << guard.where << " has no effect on the entry's results; leave the guard out";
  return success();
}
