#include "frontend/state/Locks.h"

#include "ir/analysis/Dependence.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace mlir;
using namespace graupel;

/// The numbers of the lines that follow `!$omp atomic`, or lie in an `!$omp critical`. Flang sees
/// these directives as comments.
static std::set<unsigned> findLockedLines(StringRef path) {
  std::set<unsigned> lines;
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return lines;
  llvm::Regex directive("^[!c*]\\$omp[ \t]+(atomic|critical|end[ \t]*critical)",
                        llvm::Regex::IgnoreCase);
  bool isAtomic = false, isCritical = false;
  unsigned number = 0;
  for (StringRef line : llvm::split((*file)->getBuffer(), '\n')) {
    ++number;
    line = line.trim();
    if (SmallVector<StringRef> groups; directive.match(line, &groups)) {
      isAtomic = groups[1].equals_insensitive("atomic");
      if (!isAtomic)
        isCritical = groups[1].equals_insensitive("critical");
    } else if (!line.empty() && !line.starts_with("!") &&
               (std::exchange(isAtomic, false) || isCritical)) {
      lines.insert(number);
    }
  }
  return lines;
}

void frontend::warnOfLostLocks(ModuleOp lifted, ArrayRef<PassedVariable> passed,
                               ArrayRef<func::FuncOp> procedures,
                               SmallVectorImpl<Refusal> &warnings) {
  if (llvm::all_of(passed, [](const PassedVariable &each) { return each.written.empty(); }))
    return;
  llvm::StringMap<std::set<unsigned>> locked; // Lifted code has only the names of its files.
  for (func::FuncOp procedure : procedures)
    if (auto start = procedure.getLoc()->findInstanceOf<FileLineColLoc>())
      if (StringRef name = llvm::sys::path::filename(start.getFilename()); !locked.contains(name))
        locked[name] = findLockedLines(start.getFilename());
  lifted.walk([&](sdf::WriteOp write) {
    auto line = write.getLoc()->findInstanceOf<FileLineColLoc>();
    if (!line || !isa<BlockArgument>(write.getContainer()) ||
        !locked[line.getFilename()].contains(line.getLine()))
      return;
    for (const PassedVariable &variable : passed)
      if (variable.written == sdf::getName(write.getContainer()))
        warnings.push_back(
            {line, "the library does not keep OpenMP's atomic or critical, so calls from several "
                   "threads race on '" +
                       variable.name +
                       "'; call it from one thread, or leave this out with --ignore-call"});
  });
}
