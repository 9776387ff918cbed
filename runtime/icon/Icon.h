// ICON's grids.
#ifndef GRAUPEL_RUNTIME_ICON_ICON_H
#define GRAUPEL_RUNTIME_ICON_ICON_H

#include <cstdint>
#include <string>

namespace graupel::runtime::icon {

/// The number of columns of a grid RnBk, such as R2B6.
int64_t gridColumns(const std::string &name);

/// Replaces full-level heights by thicknesses. Half levels are built from the bottom up, with each
/// full level midway between two of them.
void thicknessFromFullLevels(int64_t levels, int64_t count, double *values);

} // namespace graupel::runtime::icon

#endif
