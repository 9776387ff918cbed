// Works out which dimensions of a variable are time, levels and columns.
#ifndef GRAUPEL_RUNTIME_FILES_AXES_H
#define GRAUPEL_RUNTIME_FILES_AXES_H

#include "runtime/files/Layout.h"

namespace graupel::runtime {

/// Whether a name or a coordinate variable marks one of the dimensions as vertical.
bool hasVerticalAxis(const Variable &variable);

/// The grid that `variable` spans, at time index `time`. The vertical is `levelDimension` if that
/// is given, else what the metadata says, else the one dimension along which one of `profiles`
/// (heights or pressure) is monotonic.
Layout findGrid(const Variable &variable, const std::string &levelDimension,
                const std::vector<Variable> &profiles, int64_t time);

/// The layout of a variable that has the grid's columns, with any number of levels or with none.
std::optional<Layout> fitColumns(const Variable &variable, const Layout &grid, bool withLevels,
                                 int64_t time);

/// The layout of a variable of this rank, time aside, in the order in which it is stored.
std::optional<Layout> fitAsStored(const Variable &variable, int rank, int64_t time);

/// The layout of a variable's last `rank` dimensions. All others must have the length 1.
Layout fitLastAxes(const Variable &variable, int rank);

/// The layout of a variable as (levels, columns), if its last dimension is that of the grid.
std::optional<Layout> fitInPlace(const Variable &variable, const Layout &grid);

/// Refuses a profile, such as the pressure, that shows its last dimension to be the vertical.
void requireColumnsLast(const Variable &profile, const Layout &layout);

/// The last level's value less the first one's, in the first column and in the file's order.
/// It is 0 if either is missing.
double verticalChange(const Variable &variable, Layout layout);

} // namespace graupel::runtime

#endif
