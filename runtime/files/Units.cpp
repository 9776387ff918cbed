#include "runtime/files/Units.h"

#include "runtime/support/Text.h"

namespace graupel::runtime {
namespace {

struct Unit {
  const char *si, *name, *otherSpellings;
  Conversion conversion;
};

constexpr Unit unitTable[] = {
    {"K", "K", "kelvin degk deg_k degrees_k degree_k", {}},
    {"K",
     "degC",
     "celsius deg_c degrees_c degree_c degrees_celsius degree_celsius",
     {1, 1, 273.15}},
    {"Pa", "Pa", "pascal pascals nm-2", {}},
    {"Pa", "hPa", "mb mbar millibar millibars hectopascal hectopascals", {100}},
    {"Pa", "kPa", "", {1000}},
    {"kg m-3", "kg m-3", "kg/m3", {}},
    {"kg m-3", "g m-3", "g/m3", {1, 1000}},
    {"kg kg-1", "kg kg-1", "kg/kg g/g gg-1 1", {}},
    {"kg kg-1", "g kg-1", "g/kg 1e-3", {1, 1000}},
    {"kg kg-1", "mg kg-1", "mg/kg 1e-6", {1, 1e6}},
    {"m", "m", "meter meters metre metres", {}},
    {"m", "km", "kilometer kilometers kilometre kilometres", {1000}},
    {"m-3", "m-3", "1/m3", {}},
    {"m-3", "cm-3", "1/cm3", {1e6}},
    {"kg m-2 s-1", "kg m-2 s-1", "kg/m2/s kg/(m2s)", {}},
    {"W m-2", "W m-2", "w/m2", {}},
};

} // namespace

/// "kg kg**-1", "kg.kg^-1" and "kg kg-1" are one spelling.
static std::string squeeze(std::string units) {
  std::erase_if(units, [](char c) { return c == ' ' || c == '*' || c == '^' || c == '.'; });
  return lowerCase(units);
}

std::optional<Conversion> findConversion(const std::string &units, const std::string &si) {
  std::string spelling = squeeze(units);
  if (spelling.empty())
    return Conversion{};
  for (const Unit &unit : unitTable)
    if (unit.si == si && (spelling == squeeze(unit.name) || isAmong(spelling, unit.otherSpellings)))
      return unit.conversion;
  return std::nullopt;
}

std::string knownUnits(const std::string &si) {
  std::vector<std::string> names;
  for (const Unit &unit : unitTable)
    if (unit.si == si)
      names.emplace_back(unit.name);
  return join(names);
}

} // namespace graupel::runtime
