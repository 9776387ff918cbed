#include "runtime/files/Units.h"

#include "runtime/support/Text.h"

#include <gtest/gtest.h>

using namespace graupel::runtime;

namespace {

struct Spellings {
  const char *si, *list;
  Conversion conversion;
};

void expectExactly(const std::string &units, const Spellings &expected) {
  std::optional<Conversion> found = findConversion(units, expected.si);
  ASSERT_TRUE(found) << units;
  EXPECT_EQ(found->times, expected.conversion.times) << units;
  EXPECT_EQ(found->over, expected.conversion.over) << units;
  EXPECT_EQ(found->plus, expected.conversion.plus) << units;
}

/// Version 0.1 took these in any case, and with any of " *^." between their characters.
TEST(Units, ReleasedSpellingsGiveTheSameBits) {
  const Spellings released[] = {
      {"K", "k kelvin degk deg_k degrees_k degree_k", {}},
      {"K", "degc celsius deg_c degrees_c degree_c degrees_celsius degree_celsius", {1, 1, 273.15}},
      {"Pa", "pa pascal pascals nm-2", {}},
      {"Pa", "hpa mb mbar millibar millibars hectopascal hectopascals", {100}},
      {"Pa", "kpa", {1000}},
      {"kg m-3", "kgm-3 kg/m3", {}},
      {"kg m-3", "gm-3 g/m3", {1, 1000}},
      {"kg kg-1", "kgkg-1 kg/kg g/g gg-1 1", {}},
      {"kg kg-1", "gkg-1 g/kg 1e-3", {1, 1000}},
      {"kg kg-1", "mgkg-1 mg/kg 1e-6", {1, 1e6}},
      {"m", "m meter meters metre metres", {}},
      {"m", "km kilometer kilometers kilometre kilometres", {1000}},
      {"m-3", "m-3 1/m3", {}},
      {"m-3", "cm-3 1/cm3", {1e6}},
      {"kg m-2 s-1", "kgm-2s-1 kg/m2/s kg/(m2s)", {}},
      {"W m-2", "wm-2 w/m2", {}}};
  for (const Spellings &each : released) {
    for (std::string units : split(each.list, ' ')) {
      expectExactly(units, each);
      for (const char *separator : {" ", "*", "**", "^", "."})
        for (size_t at = 0; at <= units.size(); ++at) {
          // ".1" is a tenth, and "pascal s" a viscosity.
          if (std::string apart = std::string(units).insert(at, separator);
              !apart.starts_with(".1") && units.substr(at) != "s")
            expectExactly(apart, each);
        }
      for (char &letter : units) {
        letter = static_cast<char>(std::toupper(letter));
        expectExactly(units, each);
      }
    }
  }
}

TEST(Units, OtherSpellings) {
  const Spellings others[] = {{"Pa", "N/m2,kg m-1 s-2,J/m³", {}},
                              {"Pa", "MPa", {1e6}},
                              {"Pa", "mPa", {1, 1000}},
                              {"Pa", "atm", {101325}},
                              {"K", "degree_Kelvin,°K,\tK\n, ", {}},
                              {"K", "°C,\260C", {1, 1, 273.15}},
                              {"m", "gpm", {}},
                              {"kg kg-1", "kg kg^{-1},kg kg**(-1),1.0,kg per kg", {}},
                              {"kg kg-1", "0.001,1e-3 kg/kg,10^-3,grams/kilogram", {1, 1000}},
                              {"kg kg-1", ".1", {1, 10}}};
  for (const Spellings &each : others)
    for (const std::string &units : split(each.list, ','))
      expectExactly(units, each);
  Conversion fahrenheit = findConversion("degF", "K").value();
  EXPECT_NEAR(212 * fahrenheit.times / fahrenheit.over + fahrenheit.plus, 373.15, 1e-12);
}

TEST(Units, OtherQuantitiesAreRefused) {
  const std::pair<const char *, const char *> strangers[] = {
      {"K", "Pa,C,1/K,degrees K,degrees Celsius,K/s,furlongs"},
      {"Pa", "lg(re 1 Pa),1/Pa,no such unit"},
      {"m", "m2 s-2,-1 m,0 m,1e999 m,level"},
      {"kg m-3", "m3/kg"},
      {"kg kg-1", "%,percent,ppm,ppmv,mol/mol,m3 m-3,degrees,kg,lg(re 1)"}};
  for (auto [si, list] : strangers)
    for (const std::string &units : split(list, ','))
      EXPECT_FALSE(findConversion(units, si)) << units;
  EXPECT_FALSE(findConversion(std::string(100000, 'm'), "m"));
}

} // namespace
