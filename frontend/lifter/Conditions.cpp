#include "frontend/lifter/Conditions.h"

#include "frontend/Hlfir.h"
#include "frontend/sources/Reading.h"
#include "frontend/state/Arguments.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

// The tests that Flang adds, of loop counts and descriptors, never pass through a LOGICAL or a
// named variable.
bool frontend::isSourceIf(Operation *op) {
  if (!isa<fir::IfOp, cf::CondBranchOp>(op))
    return false;
  auto comparison = op->getOperand(0).getDefiningOp<arith::CmpIOp>();
  auto load = comparison ? comparison.getLhs().getDefiningOp<fir::LoadOp>() : nullptr;
  return !load || !load.getMemref().getDefiningOp<fir::AllocaOp>();
}

/// The statement that starts here, on one line and without comments. Empty if it cannot be read.
/// With `andNext`, the following statement comes after a semicolon.
static std::string readStatement(FileLineColLoc start, bool andNext = false) {
  constexpr size_t kMarkColumn = 5; // Where fixed form marks a continuation line, from 0.
  auto file = llvm::MemoryBuffer::getFile(start.getFilename().strref());
  if (!file)
    return "";
  bool isFixedForm = hasFixedFormSuffix(start.getFilename());
  std::string text;
  bool continues = false;
  unsigned number = 0;
  for (StringRef line : llvm::split((*file)->getBuffer(), '\n')) {
    if (++number < start.getLine())
      continue;
    if (number == start.getLine())
      line = line.substr(start.getColumn() - 1);
    else if (line.split('!').first.trim().empty() || line.starts_with("#"))
      continue;
    else if (isFixedForm && line.find_first_not_of(' ') == kMarkColumn)
      line = line.substr(kMarkColumn + 1);
    else if (!continues && std::exchange(andNext, false))
      text += ";";
    else if (!continues)
      break;
    line = line.split('!').first.trim();
    line.consume_front("&");
    continues = line.consume_back("&");
    text += (text.empty() ? "" : " ") + line.trim().str();
  }
  return text;
}

/// An IF statement, up to the parenthesis that closes its condition.
static StringRef dropAction(StringRef statement) {
  int depth = 0;
  for (auto [place, c] : llvm::enumerate(statement))
    if (depth += (c == '(') - (c == ')'); c == ')' && depth == 0)
      return statement.take_front(place + 1);
  return statement;
}

bool frontend::isInverted(Operation *op) {
  auto branch = dyn_cast<cf::CondBranchOp>(op);
  if (!op->getOperand(0).getDefiningOp<arith::XOrIOp>() ||
      (branch && isa<cf::BranchOp>(branch.getTrueDest()->front())))
    return false;
  std::string text =
      readStatement(op->getLoc()->findInstanceOf<FileLineColLoc>(), /*andNext=*/true);
  std::string action = StringRef(text).drop_front(dropAction(text).size()).lower() + ";";
  llvm::erase_if(action, llvm::isSpace);
  return llvm::Regex("^(then;+[0-9]*)?(cycle|goto)[a-z0-9_]*;").match(action);
}

static void addIf(Operation *op, StringRef procedure, std::vector<Condition> &found) {
  auto line = op->getLoc()->findInstanceOf<FileLineColLoc>();
  std::string text = line ? dropAction(readStatement(line)).str() : "";
  std::string key = StringRef(text).lower();
  llvm::erase_if(key, llvm::isSpace);
  SmallVector<StringRef> groups;
  if (!llvm::Regex("^[0-9]*([a-z0-9_]+:)?(else)?if(\\(.*\\))$").match(key, &groups))
    return;
  constexpr uint64_t kSixDigits = 0xffffff;
  found.push_back(
      {llvm::formatv("{0}::if-{1:x-6}", procedure, llvm::xxh3_64bits(groups[3]) & kSixDigits), op,
       line, text});
}

/// The first statement that assigns to the variable, or to a part of it.
static FileLineColLoc findAssignment(Value variable) {
  FileLineColLoc first;
  for (Operation *user : variable.getUsers()) {
    FileLineColLoc line;
    if (auto part = dyn_cast<hlfir::DesignateOp>(user))
      line = findAssignment(part);
    else if (auto assign = dyn_cast<hlfir::AssignOp>(user); assign && assign.getLhs() == variable)
      line = user->getLoc()->findInstanceOf<FileLineColLoc>();
    if (line && (!first || line.getLine() < first.getLine()))
      first = line;
  }
  return first;
}

static void addVariable(hlfir::DeclareOp declaration, std::vector<Condition> &found) {
  SourceName variable = demangle(declaration.getUniqName());
  if (!isa<fir::LogicalType>(hlfir::getFortranElementType(declaration.getBase().getType())))
    return;
  std::string name =
      (variable.procedure.empty() ? variable.module : variable.procedure) + "::" + variable.name;
  auto own = declaration.getLoc()->findInstanceOf<FileLineColLoc>();
  if (FileLineColLoc line = findAssignment(declaration.getBase()))
    found.push_back({name, declaration, line, readStatement(line)});
  else if (own && declaration.getDummyArgNo())
    found.push_back({name, declaration, own, "the argument " + variable.name});
}

std::vector<Condition> frontend::findConditions(ArrayRef<func::FuncOp> procedures) {
  std::vector<Condition> found;
  for (func::FuncOp procedure : procedures)
    procedure.walk([&](Operation *op) {
      if (auto declaration = dyn_cast<hlfir::DeclareOp>(op))
        addVariable(declaration, found);
      else if (isSourceIf(op))
        addIf(op, getProcedureName(procedure).name, found);
    });
  auto getPlace = [](const Condition &each) {
    return std::tuple(each.line.getFilename().strref(), each.line.getLine(), each.line.getColumn(),
                      each.name);
  };
  llvm::sort(found, [&](auto &a, auto &b) { return getPlace(a) < getPlace(b); });

  // Equal conditions are numbered. With the total in the name, a new one cannot take over a name.
  llvm::StringMap<std::pair<unsigned, unsigned>> counts;
  for (const Condition &each : found)
    counts[each.name].second += !isa<hlfir::DeclareOp>(each.place);
  for (Condition &each : found)
    if (auto &[seen, total] = counts[each.name]; total > 1)
      each.name += llvm::formatv("-{0}of{1}", ++seen, total);
  return found;
}
