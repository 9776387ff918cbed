// A variable as a kernel needs it: unpacked, in SI units, top down and checked.
#ifndef GRAUPEL_RUNTIME_FILES_FIELD_H
#define GRAUPEL_RUNTIME_FILES_FIELD_H

#include "runtime/files/Layout.h"
#include "runtime/files/Units.h"

namespace graupel::runtime {

struct Field {
  /// Heights are read as the thickness of each layer.
  /// Captured values are read as they are: a model's arrays may hold anything where it reads
  /// nothing.
  enum class Kind { Values, FullLevelHeights, HalfLevelHeights, Captured };

  Variable variable;
  Layout layout;
  Conversion conversion = {};
  bool positive = false;
  graupel_type type = GRAUPEL_F64; ///< What the values must fit in.
  Kind kind = Kind::Values;
  /// If the largest value lies outside this, a warning asks whether the values are in `units`.
  std::optional<Interval> peak = {};
  std::string units = {};

  int64_t levels() const { return layout.levels() - (kind == Kind::HalfLevelHeights); }

  /// Fills `values[level * range.count + column]`. A bad value is refused by name, with the index
  /// of the variable's first one.
  void read(Range range, double *values) const;
};

} // namespace graupel::runtime

#endif
