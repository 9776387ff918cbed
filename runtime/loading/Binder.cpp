#include "runtime/loading/Binder.h"

#include "runtime/files/Axes.h"
#include "runtime/loading/Declared.h"
#include "runtime/loading/GridFitter.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cfloat>

namespace graupel::runtime {
namespace {

class Binder {
public:
  Binder(const Library &library, const Input &input, const BindingOptions &options)
      : library(library), input(input), options(options), time(input.options().time),
        inPlace(input.options().inPlace), notes(Notes::of(library)),
        binding(declareArguments(library, input, options)), manifest(*binding.manifest),
        grid(input, options, notes, binding) {}

  Binding bind() {
    auto parameters = library.parameters();
    for (Argument &argument : binding.arguments)
      variables.push_back(findVariable(argument));
    findExtent();

    binding.splittable =
        binding.grid && !inPlace && (manifest.independentColumns || options.independentColumns);
    for (size_t i = 0; i < parameters.size(); ++i)
      if (const auto &variable = variables[i]; variable && usesVariable(binding.arguments[i]))
        bindField(binding.arguments[i], *variable);
    for (size_t i = 0; i < parameters.size(); ++i)
      if (Argument &argument = binding.arguments[i];
          !argument.field && argument.intent != GRAUPEL_OUT)
        bindConstant(argument, parameters[i]);
    for (size_t i = 0; i < parameters.size(); ++i) {
      Argument &argument = binding.arguments[i];
      if (auto given = options.given.find(argument.name);
          given != options.given.end() && !given->second)
        continue;
      if (!argument.field)
        chooseShape(argument, variables[i]);
      if (argument.isWritten())
        nameResult(argument);
    }
    binding.splittable |= notes.independentColumns && hasDeclaredColumns(notes, binding);
    checkTime();
    return binding;
  }

private:
  static bool is(const Argument &argument, const char *standardName) {
    return argument.quantity && argument.quantity->is(standardName);
  }
  /// If not, a variable can only lend it its shape.
  bool usesVariable(const Argument &argument) const {
    return inPlace || argument.intent != GRAUPEL_OUT;
  }
  /// Whether the manifest's names for variables come before those of the arguments.
  bool prefersManifest() const { return manifest.isOwn || inPlace; }
  size_t indexOf(const Argument &argument) const { return &argument - binding.arguments.data(); }
  std::optional<Variable> findStandard(const char *name) const {
    return input.find(manifest.standard(name));
  }
  /// The argument's entry in the manifest, or an empty one.
  Quantity entryOf(const Argument &argument) const {
    const Quantity *entry = manifest.entryOf(argument.name);
    return entry ? *entry : Quantity();
  }

  std::optional<Variable> findVariable(const Argument &argument) const {
    const Quantity *quantity = argument.quantity;
    if (!usesVariable(argument))
      return manifest.isOwn && quantity ? std::nullopt : input.file().find(argument.name);
    bool hasDefault = manifest.isOwn && !entryOf(argument).usual.empty();
    if (options.given.contains(argument.name) || !options.settingOf(argument.name).empty() ||
        (hasDefault && !inPlace && input.mapped(argument.name, quantity).empty()))
      return std::nullopt;
    std::string preferred = prefersManifest() && quantity ? quantity->variable : argument.name;
    if (auto variable = input.find(argument.name, preferred, quantity);
        variable || hasDefault || argument.intent == GRAUPEL_OUT)
      return variable;
    if (is(argument, cf::thickness))
      if (auto heights = findStandard(cf::heights))
        return heights;
    if (argument.shape.size() >= 2)
      refuseMissing(argument);
    return std::nullopt;
  }

  [[noreturn]] void refuseMissing(const Argument &argument) const {
    const std::string &name = argument.name;
    const InputOptions &spelling = input.options();
    if (argument.shape.empty())
      throw Error("the argument '", name, "' has no value; give it with ", spelling.howToSet(name));
    if (is(argument, cf::thickness))
      input.heightsFile().refuseLacking(
          concat("heights 'zg' (nor z_ifc or z_mc) from which to derive '", name, "'"),
          concat("use ", spelling.howToMap("zg"), inPlace ? "" : " or --heights FILE"));
    input.file().refuseLacking(
        concat("variable '", argument.quantity ? argument.quantity->variable : name,
               "' for the argument '", name, "'"),
        concat("use ", spelling.howToMap(name), " or ", spelling.howToSet(name)));
  }

  bool holdsHeights(const Argument &argument, const Variable &variable) const {
    if (!is(argument, cf::thickness))
      return false;
    if (manifest.standard(cf::heights).isCalled(variable.name))
      return true;
    return !input.find(argument.name, argument.name, argument.quantity);
  }

  /// Sets the grid, or at least the sizes, from the most telling array.
  void findExtent() {
    std::optional<Variable> anchor, heights;
    int anchorRank = 2, best = 0;
    for (size_t i = 0; i < variables.size(); ++i) {
      const Argument &argument = binding.arguments[i];
      const auto &variable = variables[i];
      if (!variable || !usesVariable(argument) || argument.shape.empty())
        continue;
      int rank = static_cast<int>(argument.shape.size());
      int merit =
          2 * (1 + (rank == 2) + is(argument, cf::temperature)) - (argument.intent == GRAUPEL_OUT);
      if (holdsHeights(argument, *variable)) {
        heights = variable;
      } else if (merit > best) {
        best = merit;
        anchor = variable;
        anchorRank = rank;
      }
    }
    if (!anchor)
      anchor = findStandard(cf::temperature);
    if (anchor)
      grid.find(*anchor, anchorRank, heights);
    else if (inPlace)
      throw Error(input.file().name(), " has no variable for any array of ", library->entry);
  }

  void bindField(Argument &argument, const Variable &variable) {
    bool heights = holdsHeights(argument, variable);
    Field field{variable, grid.place(argument, variable, heights)};
    field.type = argument.type;
    if (heights) {
      bool half = field.layout.levels() > binding.levels;
      field.kind = half ? Field::Kind::HalfLevelHeights : Field::Kind::FullLevelHeights;
      if (field.layout.levels() < 2)
        throw Error(variable.label(),
                    " has one level, which gives no thickness; use half levels "
                    "or ",
                    input.options().howToSet(argument.name));
      if (grid.hasOwnOrder(variable))
        field.layout.bottomUp = verticalChange(variable, field.layout) > 0;
    }

    if (argument.quantity && !argument.quantity->units.empty())
      applyUnits(argument, field, heights);
    field.positive |= manifest.isOwn && !heights && entryOf(argument).positive;
    if (manifest.isOwn && entryOf(argument).refersToColumns)
      binding.splittable = false;
    argument.resultLayout = field.layout.withoutTime();
    argument.field = field;
  }

  void applyUnits(Argument &argument, Field &field, bool heights) const {
    const Quantity &quantity = *argument.quantity;
    const Variable &variable = field.variable;
    std::string units = variable.text("units");
    std::optional<Conversion> conversion = findConversion(units, quantity.units);
    // Where the manifest only lends its names, an argument `p` need not be a pressure, unless the
    // file says so too.
    bool certain = manifest.isOwn || heights ||
                   isAmong(variable.text("standard_name"), quantity.standardNames) ||
                   (variable.name != argument.name && quantity.isCalled(lowerCase(variable.name)));
    if (!conversion && certain)
      throw Error(variable.label(), " has the unknown units '", units, "'; it needs '",
                  quantity.units, "', or units that UDUNITS-2 converts to that");
    field.conversion = conversion.value_or(Conversion{});
    bool converts = field.conversion.times != field.conversion.over || field.conversion.plus != 0;
    if (converts && inPlace && !heights)
      throw Error(variable.label(), ", for the argument '", argument.name, "', is in '", units,
                  "'; convert it to '", quantity.units, "'");
    if (converts && !certain)
      warn(variable.label(), " is converted from '", units, "' to '", quantity.units,
           "'; if the kernel expects other units, give it a manifest");
    field.positive = certain && !heights && quantity.positive;
    if (certain && !heights) {
      field.peak = quantity.peak;
      field.units = quantity.units;
    }
    if (!conversion || (!certain && units.empty()))
      argument.quantity = nullptr;
  }

  /// An integer that is named like a dimension of the file is that dimension's length.
  std::string dimensionSetting(const Argument &argument) const {
    std::optional<int64_t> length = input.file().dimensionLength(argument.name);
    if ((manifest.isOwn && !entryOf(argument).usual.empty()) || !length || !argument.shape.empty())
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
    if (auto given = options.given.find(argument.name); given != options.given.end()) {
      argument.constant = given->second.value_or(NAN);
      return;
    }
    std::string chosen = options.settingOf(argument.name), usual = manifest.defaultOf(parameter),
                text = chosen;
    const Quantity entry = entryOf(argument);
    if (text.empty())
      text = dimensionSetting(argument);
    if (text.empty())
      text = usual;
    if (text.empty())
      text = inferSetting(notes, binding, indexOf(argument));
    if (text.empty())
      refuseMissing(argument);
    argument.constant = evaluate(argument, text);
    if (manifest.isOwn && entry.positive && argument.constant < FLT_MIN)
      throw Error(argument.name, " must be positive, but is ", argument.constant);
    argument.isColumnCount = text == "columns" && argument.shape.empty();
    argument.isSetting =
        !argument.isColumnCount &&
        (!chosen.empty() || (!entry.usual.empty() && (entry.positive || argument.isReal())));
    // A range of columns is counted on the whole grid.
    if (entry.refersToColumns && argument.shape.empty() && !argument.isReal() && text != usual)
      binding.splittable = false;
  }

  /// Shapes an array that is not read from a file.
  void chooseShape(Argument &argument, const std::optional<Variable> &namesake) const {
    size_t rank = argument.shape.size();
    if (auto given = options.shapes.find(argument.name); given != options.shapes.end())
      return applyShape(argument, split(lowerCase(given->second), ','));
    if (namesake) {
      argument.resultLayout = grid.place(argument, *namesake, false).withoutTime();
      return;
    }
    if (rank == 0)
      return;
    if (std::optional<std::vector<int64_t>> declared =
            findDeclaredShape(notes, binding, indexOf(argument)))
      return applyDeclaredShape(argument, *declared);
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
    throw Error("the shape of '", argument.name, "' is not known; give it ",
                inPlace ? "as an array"
                        : concat("with --shape ", argument.name, "=N", rank > 1 ? ",M,..." : ""));
  }

  void applyDeclaredShape(Argument &argument, const std::vector<int64_t> &shape) const {
    // A field of that shape lends its dimensions, where the grid does not.
    for (const Argument &model : binding.arguments)
      if (model.field && model.shape == shape && (!binding.grid || shape.size() > 2)) {
        argument.shape = shape;
        argument.columnAxis = model.columnAxis;
        argument.resultLayout = model.resultLayout;
        return;
      }
    std::vector<std::string> extents;
    extents.reserve(shape.size());
    for (int64_t extent : shape)
      extents.push_back(concat(extent));
    if (size_t axis = shape.size() == 2 && options.levelsFirst; shape[axis] == binding.columns)
      extents[axis] = "columns";
    applyShape(argument, extents);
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
    if (prefersManifest() && argument.quantity)
      argument.result = argument.quantity->variable;
    else if (argument.field && std::ranges::none_of(binding.arguments, [&](const Argument &other) {
               const std::string &name = argument.field->variable.name;
               return other.result == name || (other.isWritten() && other.name == name);
             }))
      argument.result = argument.field->variable.name;
    else
      argument.result = argument.name;
    if (!prefersManifest() && !argument.field)
      argument.quantity = nullptr;

    if ((options.independentColumns || binding.splittable) && argument.columnAxis < 0)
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
  bool inPlace;
  Notes notes;
  Binding binding;
  const Manifest &manifest;
  GridFitter grid;
  std::vector<std::optional<Variable>> variables; ///< For each argument.
};

} // namespace

Binding bindVariables(const Library &library, const Input &input, const BindingOptions &options) {
  return Binder(library, input, options).bind();
}

} // namespace graupel::runtime
