#include "runtime/loading/Binding.h"

#include "runtime/capture/Capture.h"
#include "runtime/loading/Binder.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace graupel::runtime {

int64_t Argument::valuesPerColumn() const {
  int64_t count = 1;
  for (int axis = 0; axis < std::ssize(shape); ++axis)
    count *= axis == columnAxis ? 1 : shape[axis];
  return count;
}

void Argument::describeShape(int64_t columns, graupel_value &value) const {
  int64_t stride = 1;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    value.extent[axis] = axis == columnAxis ? columns : shape[axis];
    value.stride[axis] = stride;
    stride *= value.extent[axis];
  }
}

double Binding::bytes(int64_t columnCount) const {
  double total = 0;
  for (const Argument &each : arguments)
    total += static_cast<double>(each.columnAxis < 0 ? 1 : columnCount) * each.valuesPerColumn() *
             each.elementBytes();
  return total;
}

std::string Binding::summary(int64_t columnCount) const {
  std::vector<std::string> parts;
  if (grid)
    parts = {concat(columnCount, " columns"),
             concat(levels, grid->bottomUp ? " levels (stored bottom up)" : " levels")};
  for (const Argument &each : arguments) {
    if (each.isSetting)
      parts.push_back(concat(each.name, " = ", std::setprecision(8), each.constant));
    else if (each.field && each.field->variable.name != each.name &&
             !manifest->findField(each.field->variable.name) &&
             !manifest->standard(cf::heights).isCalled(each.field->variable.name))
      parts.push_back(concat(each.name, " from '", each.field->variable.name, "'"));
  }
  return join(parts) + (origin.empty() || parts.empty() ? "" : ", from ") + origin;
}

double parseConstant(const Argument &argument, const std::string &text) {
  std::optional<double> value = parseNumber(text);
  if (argument.type == GRAUPEL_LOGICAL && !value && isAmong(text, "true false .true. .false."))
    value = isAmong(text, "true .true.");
  if (!value || std::abs(*value) > largestValue(argument.type) ||
      (!argument.isReal() && *value != std::trunc(*value)))
    throw UsageError("'", text, "' is not a value for the ", typeName(argument.type), " argument '",
                     argument.name, "'");
  return *value;
}

std::string BindingOptions::settingOf(const std::string &argument) const {
  if (auto found = settings.find(argument); found != settings.end())
    return lowerCase(found->second);
  auto value = argument == "dt" ? dt : argument == "qnc" ? qnc : std::nullopt;
  return value ? concat(std::setprecision(17), *value) : "";
}

void BindingOptions::admitArgumentsOf(const Library &library) {
  for (const graupel_parameter &parameter : library.parameters())
    otherArguments.insert(lowerCase(parameter.name));
}

Binding declareArguments(const Library &library, const Input &input,
                         const BindingOptions &options) {
  Binding binding;
  binding.manifest = Manifest::of(library, options.manifest);
  const Manifest &manifest = *binding.manifest;
  std::vector<std::string> names;
  for (const graupel_parameter &parameter : library.parameters()) {
    Argument argument{lowerCase(parameter.name), static_cast<graupel_type>(parameter.type),
                      static_cast<graupel_intent>(parameter.intent)};
    argument.shape.resize(parameter.rank);
    for (const std::string &name : {argument.name, input.mapped(argument.name, nullptr)})
      if (const Quantity *known = manifest.findField(name);
          known && known->rank.value_or(parameter.rank) == parameter.rank && !argument.quantity &&
          (manifest.isOwn ? known->argument == argument.name : !known->is(cf::heights)))
        argument.quantity = known;
    names.push_back(argument.name);
    binding.arguments.push_back(argument);
  }

  auto check = [&](const char *option, const auto &values, bool fieldsToo) {
    for (const auto &[name, value] : values)
      if (std::ranges::count(names, name) == 0 && !options.otherArguments.contains(name) &&
          !(fieldsToo &&
            (manifest.findField(name) || manifest.standard(cf::heights).isCalled(name))))
        throw UsageError(option, " names '", name, "', but the arguments of ", library->entry,
                         " are ", join(names));
  };
  check("--set", options.settings, false);
  check("--shape", options.shapes, false);
  check("--map", input.options().names, true);
  return binding;
}

Binding bind(const Library &library, const Input &input, const BindingOptions &options) {
  return input.isCapture() ? bindCapture(library, input, options)
                           : bindVariables(library, input, options);
}

} // namespace graupel::runtime
