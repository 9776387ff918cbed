// What each argument of a library stands for: a variable, a constant or a size.
#ifndef GRAUPEL_RUNTIME_LOADING_BINDING_H
#define GRAUPEL_RUNTIME_LOADING_BINDING_H

#include "runtime/files/Field.h"
#include "runtime/loading/Input.h"

namespace graupel::runtime {

struct BindingOptions {
  std::optional<double> dt, qnc;
  std::map<std::string, std::string> settings, shapes; ///< --set and --shape, by argument.
  bool independentColumns = false;
  bool levelsFirst = false; ///< The kernel's arrays are (levels, columns).
};

struct Argument {
  std::string name;
  graupel_type type;
  graupel_intent intent;
  const icon::Quantity *quantity = nullptr;

  /// Its incoming value: a field, the number of columns in the call, or else `constant`.
  std::optional<Field> field = {};
  bool isColumnCount = false;
  double constant = 0;
  bool isSetting = false; ///< The constant is a choice, to print and to record.

  std::vector<int64_t> shape = {}; ///< For the whole grid, in Fortran's order.
  int columnAxis = -1;             ///< Which extent counts the grid's columns, if any.

  /// The variable that it becomes in results.
  std::string result = {};
  Layout resultLayout = {};

  bool isWritten() const { return intent != GRAUPEL_IN; }
  bool isReal() const { return type == GRAUPEL_F64 || type == GRAUPEL_F32; }
  int elementBytes() const { return type == GRAUPEL_F64 || type == GRAUPEL_I64 ? 8 : 4; }
  /// The number of values in each column, or in all if it has no column axis.
  int64_t valuesPerColumn() const;
  /// Sets the extents and the contiguous strides of a call on so many columns.
  void describeShape(int64_t columns, graupel_value &value) const;
};

/// Refers to the input's files, which must outlive it.
struct Binding {
  std::vector<Argument> arguments;
  int64_t columns = 1, levels = 1;
  /// Absent if the file has no vertical axis; arrays are then passed as they are stored.
  std::optional<Layout> grid;
  /// Whether the kernel may be called on any part of the columns by itself.
  bool splittable = false;

  double bytes(int64_t columnCount) const;
  /// "160 columns, 70 levels, dt = 30, qnc = 100", and which variables had other names.
  std::string summary(int64_t columnCount) const;
};

Binding bind(const Library &library, const Input &input, const BindingOptions &options);

} // namespace graupel::runtime

#endif
