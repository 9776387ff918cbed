// The units that input may come in.
#ifndef GRAUPEL_RUNTIME_FILES_UNITS_H
#define GRAUPEL_RUNTIME_FILES_UNITS_H

#include <optional>
#include <string>

namespace graupel::runtime {

/// SI = value * times / over + plus. Dividing keeps g/kg exact where multiplying would round twice.
struct Conversion {
  double times = 1, over = 1, plus = 0;
};

/// How to get from `units` to `si`, if that is known. Values without units are taken as SI.
std::optional<Conversion> findConversion(const std::string &units, const std::string &si);

/// The units that can be converted to `si`, for a message.
std::string knownUnits(const std::string &si);

} // namespace graupel::runtime

#endif
