#include "ir/normal/Normalize.h"

#include "ir/analysis/Dependence.h"

using namespace mlir;
namespace graupel::sdf {

std::string explainSequential(ScanOp scan) {
  if (scan.getNumResults() != 0) {
    StringRef name = getName(scan.getCarried().front());
    return (name.empty() ? "a value" : "'" + name.str() + "'") +
           " is carried from one iteration to the next";
  }
  if (std::optional<Hazard> hazard = findCarriedHazard(Loop(scan)))
    return hazard->describe() + " in a later iteration";
  return "";
}

bool findMaps(Operation *root) {
  bool changed = false;
  root->walk([&](ScanOp scan) {
    Loop loop(scan);
    // A map reports its lowest failing iteration, which only an ascending scan reaches first.
    bool ascends = loop.constantStep().value_or(0) > 0;
    if ((!ascends && mayFail(scan)) || !explainSequential(scan).empty())
      return;
    if (loop.constantStep() == -1 && !hasOrderedReduction(getAccesses(scan)))
      reverseLoop(loop);
    convertLoop(loop, /*toMap=*/true);
    changed = true;
  });
  return changed;
}

void normalize(ModuleOp module) {
  promoteScalars(module);
  bool changed = true;
  while (changed) {
    simplify(module);
    changed = promoteScalars(module) || dropUnobservedCarries(module) ||
              privatizeTransients(module) || findMaps(module);
  }
  makeLabelsUnique(module);
  fingerprintGuards(module);
}

} // namespace graupel::sdf
