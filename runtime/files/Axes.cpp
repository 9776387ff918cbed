#include "runtime/files/Axes.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <span>

namespace graupel::runtime {
namespace {
enum class Role { Unknown, Time, Level, Column };
} // namespace

static Role roleOf(const Variable &variable, int axis) {
  std::string name = variable.dimensions[axis].name;
  if (auto coordinate = variable.file->find(name)) {
    std::string marked = lowerCase(coordinate->text("axis"));
    if (marked == "t" || coordinate->text("standard_name") == "time" ||
        coordinate->text("units").find(" since ") != std::string::npos)
      return Role::Time;
    if (marked == "z" || !coordinate->text("positive").empty())
      return Role::Level;
    if (marked == "x" || marked == "y")
      return Role::Column;
  }
  name = lowerCase(name.substr(0, name.find_last_not_of("0123456789_") + 1)); // as in height_2
  if (isAmong(name, "time times t step valid_time time_counter"))
    return Role::Time;
  if (isAmong(name, "height lev level levels nlev nlevels klev plev mlev ilev ke z nz alt altitude "
                    "layer layers hybrid bottom_top model_level_number"))
    return Role::Level;
  if (isAmong(name, "ncells cell cells ncol col column columns values nvec lat lon latitude "
                    "longitude rlat rlon x y south_north west_east"))
    return Role::Column;
  return Role::Unknown;
}

static std::vector<int> axesWith(Role role, const Variable &variable) {
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(variable.dimensions); ++axis)
    if (roleOf(variable, axis) == role)
      axes.push_back(axis);
  return axes;
}

/// A single step serves for any time: heights and references hold just one.
static Layout flatAt(const Variable &variable, int timeAxis, int64_t time) {
  variable.file->requirePlausibleSize(variable);
  Layout layout = Layout::flat(variable.dimensions, timeAxis, time);
  if (layout.times() == 1)
    layout.time = 0;
  if (layout.time >= layout.times())
    throw Error("time index ", time, " is out of range: ", variable.label(), " has ",
                layout.times(), " steps, which --time counts from 0");
  return layout;
}

static Layout withLevelAxis(Layout layout, int axis) {
  std::erase(layout.columnAxes, axis);
  layout.levelAxis = axis;
  return layout;
}

bool hasVerticalAxis(const Variable &variable) { return !axesWith(Role::Level, variable).empty(); }

static bool isMonotonicAlong(const Variable &profile, const std::string &dimension) {
  Box line{std::vector<size_t>(profile.dimensions.size()), {}};
  size_t length = 1;
  for (const Dimension &each : profile.dimensions) {
    line.count.push_back(std::min<size_t>(each.length, each.name == dimension ? 1000 : 1));
    length *= line.count.back();
  }
  if (length < 2)
    return false;
  std::vector<double> values(length);
  profile.read(line, values.data());
  return std::ranges::adjacent_find(values, std::less_equal()) == values.end() ||
         std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

/// Time is marked as such, or is a leading dimension that is unlimited or that the heights lack.
static int findTimeAxis(const Variable &variable, const std::vector<Variable> &profiles) {
  if (auto marked = axesWith(Role::Time, variable); !marked.empty())
    return marked.front();
  const auto &dimensions = variable.dimensions;
  if (dimensions.size() < 3 || roleOf(variable, 0) != Role::Unknown)
    return -1;
  bool lacking = std::ranges::any_of(profiles, [&](const Variable &profile) {
    return profile.dimensions.size() + 1 == dimensions.size();
  });
  return dimensions[0].unlimited || lacking ? 0 : -1;
}

Layout findGrid(const Variable &variable, const std::string &levelDimension,
                const std::vector<Variable> &profiles, int64_t time) {
  const auto &dimensions = variable.dimensions;
  Layout layout = flatAt(variable, findTimeAxis(variable, profiles), time);
  if (layout.columns() == 0)
    throw Error(variable.label(), " is empty: its shape is ", variable.shape());

  if (!levelDimension.empty()) {
    for (int axis : layout.columnAxes)
      if (dimensions[axis].name == levelDimension)
        return withLevelAxis(layout, axis);
    throw Error("--level-dim names '", levelDimension, "', but ", variable.label(),
                " has the shape ", variable.shape());
  }

  std::vector<int> candidates = axesWith(Role::Level, variable);
  if (candidates.empty())
    candidates = axesWith(Role::Unknown, variable);
  std::erase(candidates, layout.timeAxis);
  if (candidates.size() == 1)
    return withLevelAxis(layout, candidates.front());
  for (const Variable &profile : profiles) {
    std::vector<int> monotonic = candidates;
    std::erase_if(monotonic,
                  [&](int axis) { return !isMonotonicAlong(profile, dimensions[axis].name); });
    if (monotonic.size() == 1)
      return withLevelAxis(layout, monotonic.front());
  }
  throw Error("cannot tell which dimension of ", variable.label(), ", ", variable.shape(),
              ", is the vertical: no name, coordinate or profile singles one out; name it with "
              "--level-dim");
}

/// Puts the column axes in the grid's order, if they have the grid's names.
static bool alignByName(Layout &layout, const Layout &grid) {
  std::vector<int> ordered;
  for (int gridAxis : grid.columnAxes)
    for (int axis : layout.columnAxes)
      if (layout.dimensions[axis].name == grid.dimensions[gridAxis].name)
        ordered.push_back(axis);
  if (!std::ranges::is_permutation(ordered, layout.columnAxes))
    return false;
  layout.columnAxes = ordered;
  return true;
}

std::optional<Layout> fitColumns(const Variable &variable, const Layout &grid, bool withLevels,
                                 int64_t time) {
  int rank = static_cast<int>(grid.columnAxes.size()) + withLevels;
  std::optional<Layout> stored = fitAsStored(variable, rank, time);
  if (!stored)
    return std::nullopt;

  std::vector<Layout> fits;
  for (int levelAxis : withLevels ? stored->columnAxes : std::vector{-1}) {
    Layout layout = withLevelAxis(*stored, levelAxis);
    layout.bottomUp = grid.bottomUp;
    bool named = alignByName(layout, grid);
    bool sameLengths = std::ranges::equal(layout.columnAxes, grid.columnAxes, [&](int a, int b) {
      return layout.dimensions[a].length == grid.dimensions[b].length;
    });
    if (sameLengths && named)
      return layout;
    if (sameLengths && std::ranges::none_of(layout.columnAxes, [&](int axis) {
          return roleOf(variable, axis) == Role::Level ||
                 layout.dimensions[axis].name == grid.dimensions[grid.levelAxis].name;
        }))
      fits.push_back(layout);
  }
  if (fits.size() > 1)
    throw Error("cannot tell which dimension of ", variable.label(), ", ", variable.shape(),
                ", is the vertical; give its dimensions the names that the other fields use");
  return fits.empty() ? std::nullopt : std::optional(fits.front());
}

std::optional<Layout> fitAsStored(const Variable &variable, int rank, int64_t time) {
  if (std::ssize(variable.dimensions) == rank)
    return flatAt(variable, -1, time);
  if (std::ssize(variable.dimensions) != rank + 1)
    return std::nullopt;
  if (auto marked = axesWith(Role::Time, variable); !marked.empty())
    return flatAt(variable, marked.front(), time);
  if (roleOf(variable, 0) == Role::Unknown && (rank > 1 || variable.dimensions[0].unlimited))
    return flatAt(variable, 0, time);
  return std::nullopt;
}

Layout fitLastAxes(const Variable &variable, int rank) {
  Layout layout = Layout::flat(variable.dimensions);
  if (std::ssize(layout.dimensions) < rank)
    throw Error(variable.label(), " has the shape ", variable.shape(), ", but needs rank ", rank);
  layout.columnAxes.erase(layout.columnAxes.begin(), layout.columnAxes.end() - rank);
  for (const Dimension &leading :
       std::span(layout.dimensions).first(layout.dimensions.size() - rank))
    if (leading.length != 1)
      throw Error(variable.label(), " has several of '", leading.name, "'; choose one with isel");
  return layout;
}

std::optional<Layout> fitInPlace(const Variable &variable, const Layout &grid) {
  int rank = static_cast<int>(variable.dimensions.size());
  if (rank < 2 || variable.dimensions.back().name != grid.dimensions.back().name)
    return std::nullopt;
  return Layout{variable.dimensions, {rank - 1}, rank - 2, -1, 0, grid.bottomUp};
}

void requireColumnsLast(const Variable &profile, const Layout &layout) {
  Layout turned = layout;
  std::swap(turned.levelAxis, turned.columnAxes.front());
  const std::string &last = profile.dimensions.back().name;
  if (layout.levels() > 1 && isMonotonicAlong(profile, last) &&
      std::abs(verticalChange(profile, turned)) > std::abs(verticalChange(profile, layout)))
    throw Error(profile.label(), " has its levels along its last dimension, ", last,
                "; the dimensions must be (levels, columns)");
}

double verticalChange(const Variable &variable, Layout layout) {
  layout.bottomUp = false;
  std::vector<double> column(layout.levels());
  layout.read(variable, {0, 1}, column.data());
  Encoding encoding = variable.encoding();
  double first = encoding.raw(column.front()), last = encoding.raw(column.back());
  if (std::isnan(last - first) || !encoding.whyMissing(first).empty() ||
      !encoding.whyMissing(last).empty())
    return 0;
  return (last - first) * encoding.scale;
}

} // namespace graupel::runtime
