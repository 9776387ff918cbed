#include "runtime/loading/Binding.h"

#include "runtime/files/Axes.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cfloat>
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
             icon::findQuantity(each.field->variable.name) == nullptr)
      parts.push_back(concat(each.name, " from '", each.field->variable.name, "'"));
  }
  return join(parts);
}

static double parseConstant(const Argument &argument, const std::string &text) {
  std::optional<double> value = parseNumber(text);
  if (argument.type == GRAUPEL_LOGICAL && !value && isAmong(text, "true false .true. .false."))
    value = isAmong(text, "true .true.");
  if (!value || std::abs(*value) > largestValue(argument.type) ||
      (!argument.isReal() && *value != std::trunc(*value)))
    throw UsageError("'", text, "' is not a value for the ", typeName(argument.type), " argument '",
                     argument.name, "'");
  if (icon::mustBePositive(argument.name) && *value < FLT_MIN)
    throw Error(argument.name, " must be positive, but is ", *value);
  return *value;
}

namespace {

class Binder {
public:
  Binder(const Library &library, const Input &input, const BindingOptions &options)
      : library(library), input(input), options(options), time(input.options().time),
        isGraupel(icon::isGraupel(library)) {}

  Binding bind() {
    auto parameters = library.parameters();
    for (const graupel_parameter &parameter : parameters)
      declare(parameter);
    checkOptionNames();
    for (Argument &argument : binding.arguments)
      variables.push_back(findVariable(argument));
    findExtent();

    binding.splittable = binding.grid && (isGraupel || options.independentColumns);
    for (size_t i = 0; i < parameters.size(); ++i)
      if (const auto &variable = variables[i]; variable && parameters[i].intent != GRAUPEL_OUT)
        bindField(binding.arguments[i], *variable);
    for (size_t i = 0; i < parameters.size(); ++i) {
      Argument &argument = binding.arguments[i];
      if (!argument.field && argument.intent != GRAUPEL_OUT)
        bindConstant(argument, parameters[i]);
      if (!argument.field)
        chooseShape(argument, variables[i]);
      if (argument.isWritten())
        nameResult(argument);
    }
    checkTime();
    return binding;
  }

private:
  void declare(const graupel_parameter &parameter) {
    Argument argument{lowerCase(parameter.name), static_cast<graupel_type>(parameter.type),
                      static_cast<graupel_intent>(parameter.intent)};
    argument.shape.resize(parameter.rank);
    for (const std::string &name : {argument.name, input.mapped(argument.name, nullptr)})
      if (auto *known = icon::findQuantity(name);
          known && known->rank == parameter.rank && known != &icon::heights() && !argument.quantity)
        argument.quantity = known;
    binding.arguments.push_back(argument);
  }

  void checkOptionNames() const {
    std::vector<std::string> names;
    names.reserve(binding.arguments.size());
    for (const Argument &argument : binding.arguments)
      names.push_back(argument.name);
    auto check = [&](const char *option, const auto &values, bool quantitiesToo) {
      for (const auto &[name, value] : values)
        if (std::ranges::count(names, name) == 0 && !(quantitiesToo && icon::findQuantity(name)))
          throw UsageError(option, " names '", name, "', but the arguments of ", library->entry,
                           " are ", join(names));
    };
    check("--set", options.settings, false);
    check("--shape", options.shapes, false);
    check("--map", input.options().names, true);
  }

  /// What --set, --dt or --qnc says; else empty.
  std::string setting(const Argument &argument) const {
    if (auto found = options.settings.find(argument.name); found != options.settings.end())
      return lowerCase(found->second);
    auto value = argument.name == "dt"    ? options.dt
                 : argument.name == "qnc" ? options.qnc
                                          : std::nullopt;
    return value ? concat(std::setprecision(17), *value) : "";
  }

  std::optional<Variable> findVariable(const Argument &argument) const {
    const icon::Quantity *quantity = argument.quantity;
    if (argument.intent == GRAUPEL_OUT) // It can only lend its shape.
      return isGraupel ? std::nullopt : input.file().find(argument.name);
    bool hasDefault = isGraupel && argument.shape.size() < 2;
    if (!setting(argument).empty() || (hasDefault && input.mapped(argument.name, quantity).empty()))
      return std::nullopt;
    std::string preferred = isGraupel && quantity ? quantity->variable : argument.name;
    if (auto variable = input.find(argument.name, preferred, quantity))
      return variable;
    if (quantity == &icon::thickness())
      if (auto heights = input.find(icon::heights()))
        return heights;
    if (argument.shape.size() >= 2)
      refuseMissing(argument);
    return std::nullopt;
  }

  [[noreturn]] void refuseMissing(const Argument &argument) const {
    const std::string &name = argument.name;
    if (argument.shape.empty())
      throw Error("the argument '", name, "' has no value; give it with --set ", name, "=VALUE");
    if (argument.quantity == &icon::thickness())
      input.heightsFile().refuseLacking(
          concat("heights 'zg' (nor z_ifc or z_mc) from which to derive '", name, "'"),
          "use --map zg=VARIABLE or --heights FILE");
    input.file().refuseLacking(concat("variable '",
                                      argument.quantity ? argument.quantity->variable : name,
                                      "' for the argument '", name, "'"),
                               concat("use --map ", name, "=VARIABLE or --set ", name, "=VALUE"));
  }

  bool holdsHeights(const Argument &argument, const Variable &variable) const {
    if (argument.quantity != &icon::thickness())
      return false;
    if (icon::findQuantity(variable.name) == &icon::heights())
      return true;
    return !input.find(argument.name, argument.name, argument.quantity);
  }

  /// Sets the grid, or at least the sizes, from the most telling input array.
  void findExtent() {
    std::optional<Variable> anchor, heights;
    int anchorRank = 2, best = 0;
    for (size_t i = 0; i < variables.size(); ++i) {
      const Argument &argument = binding.arguments[i];
      const auto &variable = variables[i];
      if (!variable || argument.intent == GRAUPEL_OUT || argument.shape.empty())
        continue;
      int rank = static_cast<int>(argument.shape.size());
      int merit = 1 + (rank == 2) + (argument.quantity == &icon::temperature());
      if (holdsHeights(argument, *variable)) {
        heights = variable;
      } else if (merit > best) {
        best = merit;
        anchor = variable;
        anchorRank = rank;
      }
    }
    if (!anchor)
      anchor = input.find(icon::temperature());
    if (!anchor)
      return;

    const std::string &levelDimension = input.options().levelDimension;
    if (anchorRank == 2 && (isGraupel || heights || options.independentColumns ||
                            !levelDimension.empty() || hasVerticalAxis(*anchor))) {
      std::vector<Variable> profiles;
      for (const auto &profile : {heights, input.find(icon::pressure())})
        if (profile)
          profiles.push_back(*profile);
      Layout grid = findGrid(*anchor, levelDimension, profiles, time);
      grid.bottomUp = input.options().bottomUp.value_or((isGraupel || heights) &&
                                                        isBottomUp(grid, *anchor, heights));
      binding.columns = grid.columns();
      binding.levels = grid.levels();
      binding.grid = grid;
    } else if (auto stored = fitAsStored(*anchor, anchorRank, time)) {
      std::vector<int64_t> shape = fortranShape(*stored);
      if (stored->columns() == 0)
        throw Error(anchor->label(), " is empty: its shape is ", anchor->shape());
      shape.push_back(1);
      bool swapped = options.levelsFirst && anchorRank > 1;
      binding.columns = shape[swapped ? 1 : 0];
      binding.levels = shape[swapped ? 0 : 1];
    }
  }

  /// Heights tell, unless they come from another file, which may have another order.
  bool isBottomUp(const Layout &grid, const Variable &anchor,
                  const std::optional<Variable> &heights) const {
    auto change = [&](const std::optional<Variable> &variable) {
      auto layout = variable ? fit(*variable, grid) : std::nullopt;
      return variable && layout ? verticalChange(*variable, *layout) : 0;
    };
    if (heights && heights->file == anchor.file)
      return change(heights) > 0;
    for (const icon::Quantity *growsDownwards : {&icon::pressure(), &icon::density()})
      if (double growth = change(input.find(*growsDownwards)); growth != 0)
        return growth < 0;
    return change(heights) > 0;
  }

  /// The layout of a variable with levels: on each column, or one profile for all.
  std::optional<Layout> fit(const Variable &variable, const Layout &grid) const {
    if (variable.dimensions.size() == 1)
      return Layout{variable.dimensions, {}, 0, -1, 0, grid.bottomUp};
    return fitColumns(variable, grid, true, time);
  }

  static std::vector<int64_t> fortranShape(const Layout &flat) {
    std::vector<int64_t> shape;
    for (int axis : flat.columnAxes)
      shape.insert(shape.begin(), flat.dimensions[axis].length);
    return shape;
  }

  void placeOnColumns(Argument &argument, int64_t levels) const {
    argument.columnAxis = argument.shape.size() == 2 && options.levelsFirst ? 1 : 0;
    std::ranges::fill(argument.shape, levels);
    argument.shape[argument.columnAxis] = binding.columns;
  }

  /// Gives the argument the variable's shape, and returns the layout in which to read it.
  Layout place(Argument &argument, const Variable &variable, bool heights) const {
    int rank = static_cast<int>(argument.shape.size());
    const auto &grid = binding.grid;
    if (grid && (rank == 1 || rank == 2)) {
      bool profile = rank == 1 && variable.dimensions.size() == 1 &&
                     variable.dimensions[0].name == grid->dimensions[grid->levelAxis].name;
      std::optional<Layout> layout =
          heights || profile ? fit(variable, *grid) : fitColumns(variable, *grid, rank == 2, time);
      if (layout && profile) {
        argument.shape = {layout->levels()};
        return *layout;
      }
      int64_t extra = layout ? layout->levels() - binding.levels : 0;
      if (layout && (heights ? extra == 0 || extra == 1 : extra == 0 || !isGraupel || rank == 1)) {
        placeOnColumns(argument, heights ? binding.levels : layout->levels());
        return *layout;
      }
      if (isGraupel || heights)
        throw Error(variable.label(), " has the shape ", variable.shape(), ", which does not fit '",
                    argument.name, "' on the grid of ", binding.columns, " columns and ",
                    binding.levels, " levels");
    }
    std::optional<Layout> stored = fitAsStored(variable, rank, time);
    if (!stored)
      throw Error(variable.label(), " has the shape ", variable.shape(), ", but the argument '",
                  argument.name, "' has rank ", rank);
    argument.shape = fortranShape(*stored);
    return *stored;
  }

  void bindField(Argument &argument, const Variable &variable) {
    bool heights = holdsHeights(argument, variable);
    Field field{variable, place(argument, variable, heights)};
    field.type = argument.type;
    if (heights) {
      bool half = field.layout.levels() > binding.levels;
      field.kind = half ? Field::Kind::HalfLevelHeights : Field::Kind::FullLevelHeights;
      if (field.layout.levels() < 2)
        throw Error(variable.label(),
                    " has one level, which gives no thickness; use half levels "
                    "or --set ",
                    argument.name, "=VALUE");
      if (variable.file != &input.file())
        field.layout.bottomUp = verticalChange(variable, field.layout) > 0;
    }

    if (const icon::Quantity *quantity = argument.quantity) {
      std::string units = variable.text("units");
      std::optional<Conversion> conversion = findConversion(units, quantity->units);
      // In another kernel, a variable that is called t or p need not be ICON's.
      bool certain =
          isGraupel || heights || quantity == &icon::density() || variable.name != argument.name;
      if (!conversion && certain)
        throw Error(variable.label(), " has the unknown units '", units, "'; it needs '",
                    quantity->units, "', or units that UDUNITS-2 converts to that");
      field.conversion = conversion.value_or(Conversion{});
      field.positive =
          !heights && quantity->positive && (certain || quantity == &icon::thickness());
      if (!conversion || (!certain && units.empty()))
        argument.quantity = nullptr;
    }
    // Graupel reads one column's droplet number for all the columns of a call.
    if (isGraupel && argument.shape.size() < 2 && argument.name != "dt")
      binding.splittable = false;
    field.positive |= icon::mustBePositive(argument.name);
    argument.resultLayout = field.layout.withoutTime();
    argument.field = field;
  }

  /// An integer that is named like a dimension of the file is that dimension's length.
  std::string dimensionSetting(const Argument &argument) const {
    std::optional<int64_t> length = input.file().dimensionLength(argument.name);
    if (isGraupel || !length || !argument.shape.empty())
      return "";
    const auto &grid = binding.grid;
    bool isColumns = grid && grid->columnAxes.size() == 1 &&
                     grid->dimensions[grid->columnAxes[0]].name == argument.name;
    return isColumns ? "columns" : concat(*length);
  }

  double evaluate(const Argument &argument, const std::string &text) const {
    if (text == "levels" || text == "levels+1")
      return static_cast<double>(binding.levels + (text != "levels"));
    return parseConstant(argument, text == "columns" ? concat(binding.columns) : text);
  }

  void bindConstant(Argument &argument, const graupel_parameter &parameter) {
    std::string chosen = setting(argument), usual = icon::defaultSetting(parameter), text = chosen;
    if (text.empty())
      text = dimensionSetting(argument);
    if (text.empty())
      text = usual;
    if (text.empty())
      refuseMissing(argument);
    argument.constant = evaluate(argument, text);
    argument.isColumnCount = text == "columns" && argument.shape.empty();
    argument.isSetting =
        !argument.isColumnCount && (!chosen.empty() || icon::mustBePositive(argument.name));
    // A range of columns is counted on the whole grid.
    if (icon::countsColumns(argument.name) && text != usual)
      binding.splittable = false;
  }

  /// Shapes an array that is not read from a file.
  void chooseShape(Argument &argument, const std::optional<Variable> &namesake) const {
    size_t rank = argument.shape.size();
    if (auto given = options.shapes.find(argument.name); given != options.shapes.end())
      return applyShape(argument, split(lowerCase(given->second), ','));
    if (namesake) {
      argument.resultLayout = place(argument, *namesake, false).withoutTime();
      return;
    }
    if (rank == 0)
      return;
    if (binding.grid && rank <= 2)
      return applyShape(argument, split(rank == 1             ? "columns"
                                        : options.levelsFirst ? "levels,columns"
                                                              : "columns,levels",
                                        ','));
    for (const Argument &model : binding.arguments) {
      if (model.field && model.shape.size() == rank) {
        argument.shape = model.shape;
        argument.resultLayout = model.resultLayout;
        return;
      }
    }
    if (rank == 1 && std::ranges::any_of(binding.arguments, [](const Argument &each) {
          return each.field && each.shape.size() == 2;
        }))
      return applyShape(argument, {"columns"});
    throw Error("the shape of '", argument.name, "' is not known; give it with --shape ",
                argument.name, "=N", rank > 1 ? ",M,..." : "");
  }

  void applyShape(Argument &argument, const std::vector<std::string> &extents) const {
    size_t rank = argument.shape.size();
    if (extents.size() != rank)
      throw UsageError("--shape gives '", argument.name, "' ", extents.size(),
                       " extents, but its rank is ", rank);
    std::vector<Dimension> dimensions;
    double size = 1;
    for (size_t axis = 0; axis < rank; ++axis) {
      Argument extent{"--shape " + argument.name, GRAUPEL_I32, GRAUPEL_IN};
      argument.shape[axis] = static_cast<int64_t>(evaluate(extent, extents[axis]));
      size *= static_cast<double>(argument.shape[axis]);
      if (argument.shape[axis] < 1 || size > 0x1p53)
        throw UsageError("--shape gives '", argument.name, "' the extent ", extents[axis]);
      dimensions.insert(dimensions.begin(),
                        {concat(argument.name, "_dim", axis + 1), argument.shape[axis]});
    }
    argument.resultLayout = Layout::flat(dimensions);

    int columnAxis = static_cast<int>(std::ranges::find(extents, "columns") - extents.begin());
    if (!binding.grid || rank > 2 || columnAxis == std::ssize(extents))
      return;
    argument.columnAxis = columnAxis;
    Layout &layout = argument.resultLayout = binding.grid->withoutTime();
    if (rank == 1)
      layout = layout.without(layout.levelAxis);
    else if (argument.valuesPerColumn() != binding.levels)
      layout.dimensions[layout.levelAxis] = dimensions[columnAxis];
  }

  void nameResult(Argument &argument) {
    if (isGraupel && argument.quantity)
      argument.result = argument.quantity->variable;
    else if (argument.field && std::ranges::none_of(binding.arguments, [&](const Argument &other) {
               const std::string &name = argument.field->variable.name;
               return other.result == name || (other.isWritten() && other.name == name);
             }))
      argument.result = argument.field->variable.name;
    else
      argument.result = argument.name;
    if (!isGraupel && !argument.field)
      argument.quantity = nullptr;

    if (options.independentColumns && argument.columnAxis < 0)
      throw Error("the columns of ", library->entry, " cannot be independent: it writes '",
                  argument.name, "', which has no column axis");
  }

  void checkTime() const {
    if (time > 0 && std::ranges::none_of(binding.arguments, [&](const Argument &each) {
          return each.field && each.field->layout.times() > time;
        }))
      throw Error("time index ", time, " is out of range: ", input.file().name(),
                  " has one step, and --time counts from 0");
  }

  const Library &library;
  const Input &input;
  const BindingOptions &options;
  int64_t time;
  bool isGraupel;
  std::vector<std::optional<Variable>> variables; ///< For each argument.
  Binding binding;
};

} // namespace

Binding bind(const Library &library, const Input &input, const BindingOptions &options) {
  return Binder(library, input, options).bind();
}

} // namespace graupel::runtime
