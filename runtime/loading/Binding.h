// What each argument of a library stands for: a variable, a constant or a size.
#ifndef GRAUPEL_RUNTIME_LOADING_BINDING_H
#define GRAUPEL_RUNTIME_LOADING_BINDING_H

#include "runtime/files/Field.h"
#include "runtime/loading/Input.h"

#include <set>

namespace graupel::runtime {

struct BindingOptions {
  std::optional<double> dt, qnc;
  std::map<std::string, std::string> settings, shapes; ///< --set and --shape, by argument.
  /// What a Python caller passes by itself: a number, or else an array.
  std::map<std::string, std::optional<double>> given;
  bool independentColumns = false;
  bool levelsFirst = false; ///< The kernel's arrays are (levels, columns).
  std::string manifest;     ///< A file, in place of the library's own.
  /// The arguments of the command's other libraries, which the options may name too.
  std::set<std::string> otherArguments;

  /// What --set, --dt or --qnc says; else empty.
  std::string settingOf(const std::string &argument) const;
  static bool hasOwnFlag(const std::string &argument) {
    return argument == "dt" || argument == "qnc";
  }
  void admitArgumentsOf(const Library &library);
};

struct Argument {
  std::string name;
  graupel_type type;
  graupel_intent intent;
  const Quantity *quantity = nullptr;

  /// Its incoming value: a field, the number of columns in the call, or else `constant`.
  std::optional<Field> field = {};
  bool isColumnCount = false;
  double constant = 0;
  bool isSetting = false; ///< The constant is a choice, to print and to record.

  std::vector<int64_t> shape = {}; ///< For the whole grid, in Fortran's order.
  int columnAxis = -1; ///< Which extent counts the grid's columns: the first, the last or none.

  /// The variable that it becomes in results.
  std::string result = {};
  Layout resultLayout = {};

  bool isWritten() const { return intent != GRAUPEL_IN; }
  /// A captured `out` argument starts as it did in the model.
  bool startsAsZero() const { return intent == GRAUPEL_OUT && !field; }
  bool isReal() const { return type == GRAUPEL_F64 || type == GRAUPEL_F32; }
  int elementBytes() const { return runtime::elementBytes(type); }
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
  std::shared_ptr<const Manifest> manifest;
  std::string origin; ///< Of a capture: which of its calls this is.

  double bytes(int64_t columnCount) const;
  /// "160 columns, 70 levels, dt = 30, qnc = 100", and which variables had other names.
  std::string summary(int64_t columnCount) const;
};

Binding bind(const Library &library, const Input &input, const BindingOptions &options);

/// The first step of any binding: arguments with names, types and ranks, and no values.
Binding declareArguments(const Library &library, const Input &input, const BindingOptions &options);

/// The value that --set spells for an argument.
double parseConstant(const Argument &argument, const std::string &text);

} // namespace graupel::runtime

#endif
