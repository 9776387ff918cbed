// The units that input may come in: all that UDUNITS-2 knows, and some loose spellings.
#ifndef GRAUPEL_RUNTIME_FILES_UNITS_H
#define GRAUPEL_RUNTIME_FILES_UNITS_H

#include <optional>
#include <string>

namespace graupel::runtime {

/// SI = value * times / over + plus. Dividing keeps g/kg exact where multiplying would round twice.
struct Conversion {
  double times = 1, over = 1, plus = 0;
};

/// How to get from `units` to `si`, if they measure the same quantity. Values without units are
/// taken as SI. Like UDUNITS' parser, it must not be called from two threads at once.
std::optional<Conversion> findConversion(const std::string &units, const std::string &si);

} // namespace graupel::runtime

#endif
