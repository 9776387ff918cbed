#include "runtime/loading/GridFitter.h"

#include "runtime/files/Axes.h"
#include "runtime/support/Error.h"

#include <algorithm>

namespace graupel::runtime {

void GridFitter::find(const Variable &anchor, int rank, const std::optional<Variable> &heights) {
  const std::string &levelDimension = input.options().levelDimension;
  std::optional<Layout> stored;
  if (inPlace) {
    stored = fitLastAxes(anchor, rank);
    if (rank > 1)
      return findInPlace(anchor, heights ? heights : findStandard(cf::heights));
  } else if (rank == 2 &&
             (manifest.topDown || manifest.independentColumns || heights ||
              options.independentColumns || !levelDimension.empty() || hasVerticalAxis(anchor))) {
    std::vector<Variable> profiles;
    for (const auto &profile : {heights, findStandard(cf::pressure)})
      if (profile)
        profiles.push_back(*profile);
    Layout grid = findGrid(anchor, levelDimension, profiles, time);
    grid.bottomUp = input.options().bottomUp.value_or((manifest.topDown || heights) &&
                                                      isBottomUp(grid, anchor, heights));
    return setGrid(grid);
  } else {
    stored = fitAsStored(anchor, rank, time);
  }
  if (!stored)
    return;
  if (stored->columns() == 0)
    throw Error(anchor.label(), " is empty: its shape is ", anchor.shape());
  std::vector<int64_t> shape = stored->fortranShape();
  shape.push_back(1);
  bool swapped = options.levelsFirst && rank > 1;
  binding.columns = shape[swapped ? 1 : 0];
  binding.levels = shape[swapped ? 0 : 1];
}

void GridFitter::setGrid(const Layout &grid) {
  binding.columns = grid.columns();
  binding.levels = grid.levels();
  binding.grid = grid;
}

void GridFitter::findInPlace(const Variable &anchor, const std::optional<Variable> &heights) {
  Layout grid{{anchor.dimensions.end() - 2, anchor.dimensions.end()}, {1}, 0};
  setGrid(grid);
  if (binding.columns == 0 || binding.levels == 0)
    return;
  for (const auto &profile : {heights, findStandard(cf::pressure), findStandard(cf::density)})
    if (auto layout = profile ? fitInPlace(*profile, grid) : std::nullopt; profile && layout) {
      requireColumnsLast(*profile, *layout);
      break;
    }
  grid.bottomUp = isBottomUp(grid, anchor, heights);
  setGrid(grid);
}

std::optional<Variable> GridFitter::findStandard(const char *name) const {
  return input.find(manifest.standard(name));
}

bool GridFitter::hasOwnOrder(const Variable &heights) const {
  const auto &grid = binding.grid;
  return heights.file != &input.file() ||
         (inPlace && grid &&
          std::ranges::count(heights.dimensions, grid->dimensions.front().name, &Dimension::name) ==
              0);
}

/// Heights tell, unless they may have another order than the fields.
bool GridFitter::isBottomUp(const Layout &grid, const Variable &anchor,
                            const std::optional<Variable> &heights) const {
  auto change = [&](const std::optional<Variable> &variable) {
    auto layout = variable ? fit(*variable, grid) : std::nullopt;
    return variable && layout ? verticalChange(*variable, *layout) : 0;
  };
  if (heights && (inPlace ? !hasOwnOrder(*heights) : heights->file == anchor.file))
    if (double rise = change(heights); rise != 0 || !inPlace)
      return rise > 0;
  for (const char *growsDownwards : {cf::pressure, cf::density})
    if (double growth = change(findStandard(growsDownwards)); growth != 0)
      return growth < 0;
  return change(heights) > 0;
}

/// The layout of a variable with levels: on each column, or one profile for all.
std::optional<Layout> GridFitter::fit(const Variable &variable, const Layout &grid) const {
  if (inPlace)
    return fitInPlace(variable, grid);
  if (variable.dimensions.size() == 1)
    return Layout{variable.dimensions, {}, 0, -1, 0, grid.bottomUp};
  return fitColumns(variable, grid, true, time);
}

void GridFitter::refuseMisfit(const Argument &argument, const Variable &variable) const {
  throw Error(variable.label(), " has the shape ", variable.shape(), ", which does not fit '",
              argument.name, "' on the grid of ", binding.columns, " columns and ", binding.levels,
              " levels");
}

void GridFitter::placeOnColumns(Argument &argument, int64_t levels) const {
  argument.columnAxis = argument.shape.size() == 2 && options.levelsFirst ? 1 : 0;
  std::ranges::fill(argument.shape, levels);
  argument.shape[argument.columnAxis] = binding.columns;
}

Layout GridFitter::place(Argument &argument, const Variable &variable, bool heights) const {
  int rank = static_cast<int>(argument.shape.size());
  const auto &grid = binding.grid;
  bool mustFit = manifest.isOwn && argument.quantity && argument.quantity->rank;
  if (inPlace)
    return placeInPlace(argument, variable, heights, mustFit);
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
    if (layout && (heights ? extra == 0 || extra == 1 : extra == 0 || !mustFit || rank == 1)) {
      placeOnColumns(argument, heights ? binding.levels : layout->levels());
      return *layout;
    }
    if (mustFit || heights)
      refuseMisfit(argument, variable);
  }
  std::optional<Layout> stored = fitAsStored(variable, rank, time);
  if (!stored)
    throw Error(variable.label(), " has the shape ", variable.shape(), ", but the argument '",
                argument.name, "' has rank ", rank);
  argument.shape = stored->fortranShape();
  return rank > 2 ? placeSpecies(argument, *stored) : *stored;
}

/// An array of (columns, levels, species...) lies on the grid if the library and the file agree
/// that its first dimension is the columns.
Layout GridFitter::placeSpecies(Argument &argument, const Layout &stored) const {
  const Notes::Argument &declared = notes.arguments[&argument - binding.arguments.data()];
  const auto &grid = binding.grid;
  std::vector<int> axes = stored.columnAxes;
  auto nameOf = [](const Layout &layout, int axis) { return layout.dimensions[axis].name; };
  if (!grid || grid->columnAxes.size() != 1 || !declared.hasColumns() ||
      declared.columnDimension != 0 ||
      nameOf(stored, axes.back()) != nameOf(*grid, grid->columnAxes[0]) ||
      argument.shape[0] != binding.columns)
    return stored;
  argument.columnAxis = 0;
  Layout layout = stored;
  layout.columnAxes = {axes.back()};
  layout.levelAxis = axes[axes.size() - 2];
  layout.speciesAxes = {axes.begin(), axes.end() - 2};
  layout.bottomUp =
      grid->bottomUp && nameOf(stored, layout.levelAxis) == nameOf(*grid, grid->levelAxis);
  return layout;
}

/// The variable keeps the order of its dimensions, and only its levels may be reversed.
Layout GridFitter::placeInPlace(Argument &argument, const Variable &variable, bool heights,
                                bool mustFit) const {
  size_t rank = argument.shape.size();
  Layout layout = fitLastAxes(variable, static_cast<int>(rank));
  argument.shape = layout.fortranShape();
  const auto &grid = binding.grid;
  if (!grid || rank == 0)
    return layout;
  std::vector<int> &axes = layout.columnAxes;
  auto axisLike = [&](const Dimension &dimension) {
    return std::ranges::find(axes, dimension.name,
                             [&](int axis) { return layout.dimensions[axis].name; });
  };
  auto columns = axisLike(grid->dimensions.back()), levels = axisLike(grid->dimensions.front());
  if (columns == axes.end() - 1)
    argument.columnAxis = 0;
  else if (columns != axes.end() || mustFit || heights)
    refuseMisfit(argument, variable);
  // Half levels have a dimension of their own.
  if (argument.columnAxis == 0 && rank == 2)
    levels = axes.begin();
  if (levels != axes.end()) {
    layout.levelAxis = *levels;
    layout.bottomUp = grid->bottomUp;
    axes.erase(levels);
  }
  if (int64_t extra = layout.levels() - binding.levels; heights && extra != 0 && extra != 1)
    refuseMisfit(argument, variable);
  if (heights)
    placeOnColumns(argument, binding.levels);
  return layout;
}

} // namespace graupel::runtime
