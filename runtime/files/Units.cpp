#include "runtime/files/Units.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <dlfcn.h>
#include <filesystem>
#include <memory>
#include <regex>
#include <udunits2.h>

namespace graupel::runtime {

using Unit = std::unique_ptr<ut_unit, decltype(&ut_free)>;

/// Symbols that files also write in another case or without separators, as in "KG/KG", "hpa" and
/// "kgm-3". They are matched first, since UDUNITS would read "pa" as a pico-are.
constexpr char looseSymbols[] =
    "K,Pa,hPa,kPa,mbar,N m-2,m,km,m-3,1/m3,cm-3,1/cm3,kg m-3,kg/m3,g m-3,g/m3,kg kg-1,kg/kg,g g-1,"
    "g/g,g kg-1,g/kg,mg kg-1,mg/kg,1,1e-3,1e-6,kg m-2 s-1,kg/m2/s,kg/(m2 s),W m-2,W/m2";

/// Meteorology's own symbols. To UDUNITS, "mb" is a millibarn.
constexpr std::pair<const char *, const char *> aliases[] = {{"mb", "mbar"}, {"gpm", "m"}};

/// No real unit is longer, and std::regex recurses on each character.
constexpr size_t longestUnits = 200;

/// A package has the database in a folder beside its copy of the library.
static std::string findPackagedDatabase() {
  Dl_info library{};
  if (std::getenv("UDUNITS2_XML_PATH") || !dladdr(reinterpret_cast<void *>(ut_read_xml), &library))
    return "";
  auto file = std::filesystem::path(library.dli_fname).replace_filename("udunits/udunits2.xml");
  return std::filesystem::exists(file) ? file : "";
}

static const ut_system *database() {
  static const ut_system *system = [] {
    ut_set_error_message_handler(ut_ignore);
    std::string packaged = findPackagedDatabase();
    if (const ut_system *read = ut_read_xml(packaged.empty() ? nullptr : packaged.c_str()))
      return read;
    ut_status origin = UT_SUCCESS;
    throw Error("cannot read UDUNITS-2's database of units, ", ut_get_path_xml(nullptr, &origin),
                "; install it (libudunits2-data on Debian), or set UDUNITS2_XML_PATH to its "
                "udunits2.xml");
  }();
  return system;
}

/// Null if the text is no unit. Older files have the degree sign in Latin-1.
static Unit parse(const std::string &text) {
  ut_unit *unit = ut_parse(database(), text.c_str(), UT_UTF8);
  return {unit ? unit : ut_parse(database(), text.c_str(), UT_LATIN1), ut_free};
}

/// Drops case and separators, but not the point of ".1".
static std::string squeeze(const std::string &units) {
  static const std::regex separator(R"([ *^]|(?!^\.\d)\.)");
  return lowerCase(std::regex_replace(units, separator, ""));
}

/// Rewrites units in UDUNITS' syntax.
static std::string respell(const std::string &units) {
  static const std::regex space(R"(\s+)"), margin("^ | $"), name("[a-z_]{4,}"),
      bracketedPower(R"((\^|\*\*)[{(]([-+]?\d+)[})])");
  std::string text = std::regex_replace(std::regex_replace(units, space, " "), margin, "");
  text = std::regex_replace(text, bracketedPower, "^$2");
  std::string squeezed = squeeze(text);
  for (const std::string &symbol : split(looseSymbols, ','))
    if (squeezed == squeeze(symbol))
      return symbol;
  for (auto [alias, symbol] : aliases)
    if (squeezed == alias)
      return symbol;
  // A name that is written apart, such as "deg C".
  return !parse(text) && std::regex_match(squeezed, name) ? squeezed : text;
}

/// Whether one unit is a multiple of the other. ut_are_convertible would also pass a reciprocal, a
/// logarithm, and "degrees K", which is an angle times a temperature.
static bool areProportional(const Unit &a, const Unit &b) {
  Unit ratio(ut_divide(a.get(), b.get()), ut_free);
  std::array<char, 128> definition{};
  return ratio && ut_is_dimensionless(ratio.get()) &&
         ut_format(ratio.get(), definition.data(), definition.size() - 1, UT_DEFINITION) >= 0 &&
         std::string_view(definition.data()).find("rad") == std::string_view::npos;
}

/// Whether it is made of masses and numbers alone. Parsing loses that: "kg/kg", "mol/mol" and
/// "ppmv" all come out as pure numbers.
static bool isMassRatio(const std::string &text) {
  static const std::regex number(R"(\d+\.?\d*([eE][-+]?\d+)?)"), word(R"([^-+*/^.() ]+)");
  std::string symbols = std::regex_replace(text, number, " ");
  return std::all_of(std::sregex_iterator(symbols.begin(), symbols.end(), word),
                     std::sregex_iterator(), [](const std::smatch &match) {
                       Unit unit = parse(match.str());
                       return match.str() == "per" || (unit && areProportional(unit, parse("kg")));
                     });
}

static double convert(double value, const Unit &from, const Unit &to) {
  std::unique_ptr<cv_converter, decltype(&cv_free)> converter(
      ut_get_converter(from.get(), to.get()), cv_free);
  return converter ? cv_convert_double(converter.get(), value) : NAN;
}

/// UDUNITS rounds at each step, so a whole factor may be off in its last bits.
static bool isNearlyWhole(double factor) {
  return std::abs(factor - std::round(factor)) < 1e-14 * factor;
}

std::optional<Conversion> findConversion(const std::string &units, const std::string &si) {
  if (units.size() > longestUnits)
    return std::nullopt;
  if (units == si || squeeze(units).empty())
    return Conversion{};
  std::string text = respell(units);
  Unit from = parse(text), to = parse(si);
  if (!from || !areProportional(from, to) || (ut_is_dimensionless(to.get()) && !isMassRatio(text)))
    return std::nullopt;

  double factor = convert(1, Unit(ut_divide(from.get(), to.get()), ut_free), parse("1"));
  double plus = convert(0, from, to);
  if (!std::isnormal(factor) || factor < 0 || !std::isfinite(plus))
    return std::nullopt;
  if (isNearlyWhole(1 / factor))
    return Conversion{1, std::round(1 / factor), plus};
  return Conversion{isNearlyWhole(factor) ? std::round(factor) : factor, 1, plus};
}

} // namespace graupel::runtime
