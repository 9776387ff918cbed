#include "runtime/loading/Declared.h"

#include "runtime/support/Error.h"
#include "runtime/support/Formula.h"

#include <algorithm>
#include <cmath>

namespace graupel::runtime {

std::string inferSetting(const Notes &notes, const Binding &binding, size_t index) {
  const Notes::Argument &scalar = notes.arguments[index];
  for (size_t i = 0; i < notes.arguments.size(); ++i) {
    const std::vector<std::string> &extents = notes.arguments[i].extents;
    const Argument &array = binding.arguments[i];
    auto axis = std::ranges::find(extents, scalar.name) - extents.begin();
    if (array.field && axis < std::ssize(extents))
      return axis == array.columnAxis ? "columns" : concat(array.shape[axis]);
  }
  // Where the kernel's columns are not the file's, the user must say what is meant.
  for (size_t i = 0; i < notes.arguments.size(); ++i)
    if (const Notes::Argument &array = notes.arguments[i];
        array.hasColumns() && binding.arguments[i].field &&
        binding.arguments[i].columnAxis != array.columnDimension)
      return "";
  if (!binding.grid)
    return "";
  return scalar.role == GRAUPEL_FIRST ? "1" : scalar.role == GRAUPEL_COUNT ? "columns" : "";
}

/// The value of a scalar, or for `a.2` the second extent of a field. NaN if it is not known.
static double valueOf(const Binding &binding, const std::string &name) {
  size_t dot = name.find('.');
  auto found = std::ranges::find(binding.arguments, name.substr(0, dot), &Argument::name);
  if (found == binding.arguments.end() || found->intent == GRAUPEL_OUT)
    return NAN;
  if (dot != name.npos)
    return found->field ? static_cast<double>(found->shape.at(std::stoi(name.substr(dot + 1)) - 1))
                        : NAN;
  double value = found->constant;
  if (const auto &field = found->field; field && found->shape.empty())
    field->read({0, 1}, &value);
  return value;
}

std::optional<std::vector<int64_t>> findDeclaredShape(const Notes &notes, const Binding &binding,
                                                      size_t index) {
  std::vector<int64_t> shape;
  for (const std::string &formula : notes.arguments[index].extents) {
    bool isKnown = !formula.empty();
    auto lookUp = [&](const std::string &name) {
      double value = valueOf(binding, name);
      isKnown &= !std::isnan(value);
      return Numbers{value};
    };
    long double extent = isKnown ? evaluate(formula, lookUp).front() : 0;
    if (!isKnown || !(extent >= 1 && extent <= INT32_MAX))
      return std::nullopt;
    shape.push_back(static_cast<int64_t>(extent));
  }
  return shape.empty() ? std::nullopt : std::optional(shape);
}

bool hasDeclaredColumns(const Notes &notes, const Binding &binding) {
  auto agrees = [](const Notes::Argument &declared, const Argument &bound) {
    if (declared.isUnused && bound.columnAxis >= 0)
      return true;
    if (declared.role == GRAUPEL_WHOLE)
      return bound.columnAxis < 0 && !bound.isWritten() && !bound.isColumnCount;
    if (declared.role == GRAUPEL_COUNT)
      return bound.isColumnCount;
    if (declared.role == GRAUPEL_FIRST)
      return !bound.field && !bound.isColumnCount && bound.constant == 1;
    return bound.columnAxis == declared.columnDimension &&
           (declared.role == GRAUPEL_CUT || !bound.field);
  };
  return binding.grid && notes.lastColumn >= 0 &&
         std::ranges::equal(notes.arguments, binding.arguments, agrees);
}

} // namespace graupel::runtime
