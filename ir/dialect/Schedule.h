// The schedule that a module records.
#ifndef GRAUPEL_IR_DIALECT_SCHEDULE_H
#define GRAUPEL_IR_DIALECT_SCHEDULE_H

#include "ir/dialect/Ops.h"

namespace graupel::sdf {

/// The pipeline that the module has been through.
inline llvm::StringRef getSchedule(mlir::ModuleOp module) {
  auto applied = module->getAttrOfType<mlir::StringAttr>(kScheduleAttr);
  return applied ? applied.getValue() : "";
}

} // namespace graupel::sdf

#endif
