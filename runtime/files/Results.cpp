#include "runtime/files/Results.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace graupel::runtime {

constexpr int resultsVersion = 1;

namespace {

/// Carries the input's coordinates over, at the time step that was read, with all the variables
/// that their attributes name.
class Coordinates {
public:
  Coordinates(NetcdfFile &file, const Input &input) : file(file), input(input) {}

  /// Gives a result the coordinates and the grid mapping of `model`.
  void attach(const Variable &result, const Argument &argument, const Field &model) {
    const Layout &layout = model.layout;
    if (layout.timeAxis >= 0) {
      timeDimension = layout.dimensions[layout.timeAxis].name;
      time = layout.time;
    }
    std::vector<std::string> auxiliary;
    for (const Dimension &dimension : argument.resultLayout.dimensions)
      keep(dimension.name, &argument.resultLayout);
    for (const std::string &name :
         split(timeDimension + " " + model.variable.text("coordinates"), ' '))
      if (std::ranges::count(auxiliary, name) == 0 && keep(name, &argument.resultLayout))
        auxiliary.push_back(name);
    if (!auxiliary.empty())
      result.set("coordinates", join(auxiliary, " "));
    if (std::string mapping = model.variable.text("grid_mapping");
        !mapping.empty() && keepNamed(mapping, /*keysAreVariables=*/true))
      result.set("grid_mapping", mapping);
  }

  void copyValues() const {
    for (const Copy &copy : copies)
      copy.layout.copy(copy.from, copy.to);
  }

private:
  /// Keeps a variable if it exists, and if it varies only along the dimensions of `within`.
  bool keep(const std::string &name, const Layout *within) {
    std::optional<Variable> source = input.file().findAny(name);
    if (!source)
      return false;
    input.file().requirePlausibleSize(*source);
    const auto &dimensions = source->dimensions;
    auto timeAxis = std::ranges::find(dimensions, timeDimension, &Dimension::name);
    Layout layout = Layout::flat(
        dimensions, timeAxis == dimensions.end() ? -1 : timeAxis - dimensions.begin(), time);
    std::vector<Dimension> kept = layout.withoutTime().dimensions;
    // The last dimension of a character array is the length of its strings.
    auto end = kept.end() - (source->isCharacters() && !kept.empty());
    if (within && std::any_of(kept.begin(), end, [&](const Dimension &dimension) {
          return std::ranges::count(within->dimensions, dimension.name, &Dimension::name) == 0;
        }))
      return false;
    if (!file.findAny(name)) {
      Variable copy = file.defineLike(*source, kept);
      copies.push_back({*source, copy, layout});
      for (const Dimension &dimension : kept)
        keep(dimension.name, &layout);
      for (const char *attribute : {"bounds", "climatology", "formula_terms", "coordinates",
                                    "grid_mapping", "cell_measures", "ancillary_variables"})
        if (!keepNamed(source->text(attribute), attribute == std::string_view("grid_mapping")))
          copy.remove(attribute);
    }
    return true;
  }

  /// Keeps the variables in a list such as "a: hyam b: hybm", if the input has them all. The keys
  /// are terms, except in a grid mapping: "crs: x y".
  bool keepNamed(std::string list, bool keysAreVariables) {
    std::ranges::replace_if(list, [](unsigned char c) { return std::isspace(c); }, ' ');
    std::vector<std::string> names;
    for (const std::string &word : split(list, ' ')) {
      size_t colon = word.find(':');
      if (colon != word.npos && keysAreVariables)
        names.push_back(word.substr(0, colon));
      if (std::string name = colon == word.npos ? word : word.substr(colon + 1); !name.empty())
        names.push_back(name);
    }
    if (!std::ranges::all_of(names, [&](auto &name) { return !!input.file().findAny(name); }))
      return false;
    for (const std::string &name : names)
      keep(name, nullptr);
    return true;
  }

  struct Copy {
    Variable from, to;
    Layout layout;
  };

  NetcdfFile &file;
  const Input &input;
  std::string timeDimension;
  int64_t time = 0;
  std::vector<Copy> copies;
};

} // namespace

static void recordProvenance(const Variable &globals, const Binding &binding,
                             const Provenance &provenance) {
  const Library &library = provenance.library;
  globals.set("Conventions", "CF-1.8");
  globals.set("title", concat("Results of ", library->entry));
  globals.set("source", "graupel " GRAUPEL_VERSION);
  std::string history = provenance.input.file().globals().text("history");
  globals.set("history", provenance.commandLine + (history.empty() ? "" : "\n" + history));
  globals.set("graupel_results_version", resultsVersion);
  globals.set("input", provenance.input.file().name());
  globals.set("time_index", static_cast<double>(provenance.input.options().time));
  globals.set("steps", static_cast<double>(provenance.steps));
  globals.set("library", library.path());
  globals.set("library_version", library->compiler);
  globals.set("entry", library->entry);
  globals.set("kind", library->kind);
  globals.set("target", library->target);
  globals.set("precision", library.precision());
  globals.set("math", library->math);
  globals.set("schedule", library->schedule);
  globals.set("dropped_guards", library->dropped_guards);
  for (const Argument &argument : binding.arguments)
    if (argument.isSetting)
      globals.set((BindingOptions::hasOwnFlag(argument.name) ? "" : "argument_") + argument.name,
                  argument.constant);
}

static void describeResult(const Variable &result, const Argument &argument) {
  if (const Quantity *quantity = argument.quantity) {
    if (auto names = split(quantity->standardNames, ' '); !names.empty())
      result.set("standard_name", names.front());
    if (!quantity->longName.empty())
      result.set("long_name", quantity->longName);
    if (!quantity->units.empty())
      result.set("units", quantity->units);
  } else if (argument.field) {
    for (const char *attribute : {"standard_name", "long_name", "units"})
      if (std::string value = argument.field->variable.text(attribute); !value.empty())
        result.set(attribute, value);
  }
}

/// The field whose coordinates a result takes: its own, or else the first on the grid.
static const Field *modelFor(const Argument &argument, const Binding &binding) {
  if (argument.field)
    return &*argument.field;
  for (const Argument &other : binding.arguments)
    if (other.field && other.field->kind == Field::Kind::Values && other.shape.size() > 1)
      return &*other.field;
  return nullptr;
}

void defineResults(NetcdfFile &file, const Binding &binding, const Provenance &provenance) {
  recordProvenance(file.globals(), binding, provenance);
  std::vector<std::pair<const Argument *, Variable>> results;
  for (const Argument &argument : binding.arguments)
    if (argument.isWritten())
      results.emplace_back(
          &argument, file.define(argument.result, argument.type, argument.resultLayout.dimensions));

  Coordinates coordinates(file, provenance.input);
  for (const auto &[argument, result] : results) {
    describeResult(result, *argument);
    const Field *model = modelFor(*argument, binding);
    if (!model || argument->shape.empty())
      continue;
    coordinates.attach(result, *argument, *model);
    if (std::string grid = model->variable.text("CDI_grid_type"); !grid.empty())
      result.set("CDI_grid_type", grid);
  }
  coordinates.copyValues();
}

int64_t writeResults(const NetcdfFile &file, const Binding &binding, const State &state,
                     int64_t first) {
  int64_t notFinite = 0;
  std::vector<double> buffer;
  for (size_t i = 0; i < binding.arguments.size(); ++i) {
    const Argument &argument = binding.arguments[i];
    if (!argument.isWritten())
      continue;
    std::span<const double> values = state.view(i, buffer);
    notFinite += std::ranges::count_if(values, [](double x) { return !(std::abs(x) <= DBL_MAX); });
    const Layout &layout = argument.resultLayout;
    layout.write(file.find(argument.result).value(),
                 rangeOf(argument, layout, {first, state.columns()}), values.data());
  }
  return notFinite;
}

} // namespace graupel::runtime
