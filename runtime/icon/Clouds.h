// A synthetic atmosphere, for runs without an input file.
#ifndef GRAUPEL_RUNTIME_ICON_CLOUDS_H
#define GRAUPEL_RUNTIME_ICON_CLOUDS_H

#include "runtime/files/Netcdf.h"

namespace graupel::runtime {

struct CloudOptions {
  int64_t columns = 2048, levels = 90;
  double cover = 0.5; ///< The share of columns that hold cloud.
  bool scattered = false;
  uint64_t seed = 1;
};

/// Writes convection, fronts, cirrus, stratus and mixed-phase layers, in the standard format.
/// A column depends on its number and the options, but not on how many there are.
void writeClouds(const CloudOptions &options, NetcdfFile &file);

} // namespace graupel::runtime

#endif
