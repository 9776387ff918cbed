// A capture has every argument, with its shape, so nothing needs to be searched for or checked.
#include "runtime/capture/Capture.h"
#include "runtime/graupel_capture.h"
#include "runtime/support/Error.h"

#include <algorithm>

namespace graupel::runtime {

/// Gives the argument the variable's shape, and returns the layout in which to read it.
static Layout place(Argument &argument, const Variable &variable) {
  const std::vector<Dimension> &dimensions = variable.dimensions;
  int rank = static_cast<int>(argument.shape.size());
  if (std::ssize(dimensions) != rank)
    throw Error(variable.label(), " has the shape ", variable.shape(), ", but the argument '",
                argument.name, "' has rank ", rank);
  Layout layout{dimensions, {}};
  for (int axis = 0; axis < rank; ++axis) {
    argument.shape[rank - 1 - axis] = dimensions[axis].length;
    if (dimensions[axis].name == captureColumnDimension && (axis == 0 || axis == rank - 1)) {
      argument.columnAxis = rank - 1 - axis;
      layout.columnAxes = {axis};
    } else {
      layout.speciesAxes.push_back(axis);
    }
  }
  if (argument.columnAxis < 0)
    return Layout::flat(dimensions);
  if (rank > 1) {
    layout.levelAxis = layout.speciesAxes.back();
    layout.speciesAxes.pop_back();
  }
  return layout;
}

static void bindArgument(Argument &argument, const Input &input, const std::string &setting) {
  std::optional<Variable> variable = input.find(argument.name, argument.name, nullptr);
  if (!variable && (setting.empty() || !argument.shape.empty()))
    throw Error(
        input.file().name(), " has no argument '", argument.name,
        "'; build the library from the source and with the options of the one that captured",
        argument.shape.empty() ? ", or use " + input.options().howToSet(argument.name) : "");
  if (variable)
    argument.resultLayout = place(argument, *variable);
  if (argument.isWritten())
    argument.result = argument.name;
  if (!setting.empty()) {
    argument.constant = parseConstant(argument, setting);
    argument.isSetting = true;
  } else if (variable && !variable->numbers(captureCountAttribute).empty()) {
    argument.isColumnCount = true;
  } else if (variable) {
    argument.field =
        Field{*variable, argument.resultLayout, {}, false, argument.type, Field::Kind::Captured};
  }
}

/// The number of levels that most fields have.
static int64_t countLevels(const Binding &binding) {
  std::map<int64_t, int> votes;
  for (const Argument &argument : binding.arguments)
    if (const Layout &layout = argument.resultLayout; layout.levelAxis >= 0)
      ++votes[layout.dimensions[layout.levelAxis].length];
  auto most = std::ranges::max_element(votes, {}, [](auto &each) { return each.second; });
  return most == votes.end() ? 1 : most->first;
}

bool setsColumnCount(const Binding &binding, const Input &input) {
  return std::ranges::any_of(binding.arguments, [&](const Argument &each) {
    std::optional<Variable> variable = input.file().find(each.name);
    return each.isSetting && variable && !variable->numbers(captureCountAttribute).empty();
  });
}

Binding bindCapture(const Library &library, const Input &input, const BindingOptions &options) {
  const Dataset &file = input.file();
  if (file.globals().numbers(captureVersionAttribute) !=
      std::vector<double>{GRAUPEL_CAPTURE_VERSION})
    throw Error(file.name(), " is a capture of another version; use a newer graupel");
  if (!options.shapes.empty() || options.levelsFirst || !input.options().heights.empty() ||
      !input.options().levelDimension.empty() || input.options().bottomUp)
    throw UsageError("a capture has its own shapes and levels; leave out the options for those");
  Binding binding = declareArguments(library, input, options);
  for (Argument &argument : binding.arguments) {
    argument.quantity = nullptr;
    if (!options.given.contains(argument.name))
      bindArgument(argument, input, options.settingOf(argument.name));
  }
  binding.origin = file.globals().text("title");
  if (std::optional<int64_t> columns = file.dimensionLength(captureColumnDimension)) {
    binding.columns = *columns;
    binding.levels = countLevels(binding);
    binding.grid = Layout{{{"level", binding.levels}, {captureColumnDimension, *columns}}, {1}, 0};
    binding.splittable = !setsColumnCount(binding, input) &&
                         std::ranges::none_of(binding.arguments, [](const Argument &each) {
                           return each.isWritten() && each.columnAxis < 0;
                         });
  }
  return binding;
}

} // namespace graupel::runtime
