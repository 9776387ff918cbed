#include "runtime/icon/Icon.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>

namespace graupel::runtime::icon {

static constexpr Quantity quantities[] = {
    {"t", "ta", "temp", "air_temperature", "K", "temperature", 2, true},
    {"p", "pfull", "pres", "air_pressure", "Pa", "pressure", 2, true},
    {"rho", "rho", "den", "air_density", "kg m-3", "density", 2, true},
    {"dz", "dz", "ddqz_z_full", "cell_thickness", "m", "layer thickness", 2, true},
    {"zg", "zg", "z_ifc z_mc",
     "altitude height height_above_mean_sea_level geometric_height_at_full_level_center "
     "geometric_height_at_half_level_center",
     "m", "height", 2, false},
    {"qv", "hus", "", "specific_humidity", "kg kg-1", "water vapour", 2, false},
    {"qc", "clw", "",
     "mass_fraction_of_cloud_liquid_water_in_air specific_cloud_water_content "
     "specific_cloud_liquid_water_content",
     "kg kg-1", "cloud water", 2, false},
    {"qi", "cli", "", "mass_fraction_of_cloud_ice_in_air specific_cloud_ice_content", "kg kg-1",
     "cloud ice", 2, false},
    {"qr", "qr", "",
     "mass_fraction_of_liquid_precipitation_in_air mass_fraction_of_rain_in_air "
     "specific_rain_content",
     "kg kg-1", "rain", 2, false},
    {"qs", "qs", "", "mass_fraction_of_snow_in_air specific_snow_content", "kg kg-1", "snow", 2,
     false},
    {"qg", "qg", "", "mass_fraction_of_graupel_in_air specific_graupel_content", "kg kg-1",
     "graupel", 2, false},
    {"qnc", "qnc", "", "", "m-3", "cloud droplet number", 1, true},
    {"pflx", "pflx", "", "precipitation_flux", "kg m-2 s-1", "total precipitation flux", 2, false},
    {"prr_gsp", "prr_gsp", "", "rainfall_flux", "kg m-2 s-1", "surface flux of rain", 1, false},
    {"pri_gsp", "pri_gsp", "", "", "kg m-2 s-1", "surface flux of cloud ice", 1, false},
    {"prs_gsp", "prs_gsp", "", "snowfall_flux", "kg m-2 s-1", "surface flux of snow", 1, false},
    {"prg_gsp", "prg_gsp", "", "", "kg m-2 s-1", "surface flux of graupel", 1, false},
    {"pre_gsp", "pre_gsp", "", "", "W m-2", "surface energy flux of precipitation", 1, false},
};

const Quantity *findQuantity(const std::string &name) {
  for (const Quantity &quantity : quantities)
    if (name == quantity.argument || name == quantity.variable ||
        isAmong(name, quantity.otherNames))
      return &quantity;
  return nullptr;
}

const Quantity &temperature() { return *findQuantity("t"); }
const Quantity &pressure() { return *findQuantity("p"); }
const Quantity &density() { return *findQuantity("rho"); }
const Quantity &thickness() { return *findQuantity("dz"); }
const Quantity &heights() { return *findQuantity("zg"); }

std::string defaultSetting(const graupel_parameter &parameter) {
  std::string name = lowerCase(parameter.name);
  if (name == "qnc")
    return concat(defaultQnc);
  if (parameter.rank > 0)
    return "";
  if (name == "dt")
    return concat(defaultDt);
  if (isAmong(name, "ivstart jcs kstart jks") || (parameter.flags & GRAUPEL_INQUIRY))
    return "1";
  if (isAmong(name, "ke nlev klev"))
    return "levels";
  return countsColumns(name) ? "columns" : "";
}

bool countsColumns(const std::string &argument) {
  return isAmong(argument, "nvec nproma ncol ivstart ivend jcs jce");
}

bool mustBePositive(const std::string &argument) { return isAmong(argument, "dt qnc"); }

bool isReadWhereActive(const std::string &argument) { return isAmong(argument, "p dz"); }

bool isGraupel(const Library &library) {
  std::vector<std::string> names;
  for (const graupel_parameter &parameter : library.parameters())
    names.push_back(lowerCase(parameter.name));
  auto are = [&](const char *list) { return std::ranges::is_permutation(names, split(list, ' ')); };
  if (lowerCase(library->entry) == "saturation_adjustment")
    return are("ke ivstart ivend kstart t rho qv qc qi qr qs qg");
  return are("nvec ke ivstart ivend kstart dt dz t p rho qv qc qi qr qs qg qnc prr_gsp pri_gsp "
             "prs_gsp prg_gsp pflx pre_gsp");
}

int64_t gridColumns(const std::string &name) {
  std::istringstream text(lowerCase(name));
  char r = 0, b = 0;
  int root = 0, bisections = 0;
  if (text >> r >> root >> b >> bisections && text.eof() && r == 'r' && b == 'b' && root > 0 &&
      bisections >= 0)
    if (double columns = 20 * std::pow(root, 2) * std::pow(4, bisections); columns <= INT32_MAX)
      return static_cast<int64_t>(columns);
  throw UsageError("'", name, "' is not an ICON grid such as R2B6, of under 2^31 columns");
}

void thicknessFromFullLevels(int64_t levels, int64_t count, double *values) {
  const double *lowest = values + (levels - 1) * count;
  std::vector<double> below(count);
  for (int64_t column = 0; column < count; ++column)
    below[column] = (3 * lowest[column] - lowest[column - count]) / 2;
  for (int64_t level = levels - 1; level >= 0; --level) {
    double *row = values + level * count;
    for (int64_t column = 0; column < count; ++column) {
      double above = 2 * row[column] - below[column];
      row[column] = above - below[column];
      below[column] = above;
    }
  }
}

namespace {

/// Each column's water and internal energy, with what has left through the surface. The sums are
/// wider than f64, so that their own rounding does not count against the kernel.
struct Totals {
  Totals(int64_t columns, const Values &values)
      : water(columns), energy(columns), energyTerms(columns), negative(columns) {
    constexpr double cpd = 1004.64, cpv = 1869.46, cvd = cpd - 287.04, cvv = cpv - 461.51;
    constexpr double cl = (3.1733 + 1) * cpd, ci = 2108, t0 = 273.15;
    constexpr double lvc = 2.5008e6 - (cpv - cl) * t0, lsc = 2.8345e6 - (cpv - ci) * t0;

    auto t = values("t"), rho = values("rho"), dz = values("dz"), qv = values("qv"),
         qc = values("qc"), qi = values("qi"), qr = values("qr"), qs = values("qs"),
         qg = values("qg");
    dz.resize(t.size(), 1); // The adjustment has no thickness, and conserves at every point.
    for (size_t i = 0; i < t.size(); ++i) {
      using Wide = long double;
      Wide mass = Wide{rho[i]} * dz[i], liquid = Wide{qc[i]} + qr[i];
      Wide frozen = Wide{qi[i]} + qs[i] + qg[i], all = qv[i] + liquid + frozen;
      Wide cv = cvd * (1 - all) + Wide{cvv} * qv[i] + cl * liquid + ci * frozen;
      water[i % columns] += mass * all;
      energy[i % columns] += mass * (cv * t[i] - liquid * lvc - frozen * lsc);
      energyTerms[i % columns] +=
          mass * (std::abs(cv * t[i]) + std::abs(liquid * lvc) + std::abs(frozen * lsc));
      if (std::min({qv[i], qc[i], qi[i], qr[i], qs[i], qg[i]}) < 0)
        negative[i % columns] = true;
    }

    auto addFlux = [&](const char *name, std::vector<long double> &total) {
      auto flux = values(name), dt = values("dt");
      for (size_t column = 0; column < flux.size(); ++column)
        total[column] += dt.front() * flux[column];
    };
    for (const char *flux : {"prr_gsp", "pri_gsp", "prs_gsp", "prg_gsp"})
      addFlux(flux, water);
    addFlux("pre_gsp", energy);
  }

  std::vector<long double> water, energy;
  std::vector<long double> energyTerms; ///< The sum of their magnitudes.
  std::vector<bool> negative;
};

} // namespace

std::vector<Budget> budgets(int64_t columns, const Values &before, const Values &after) {
  Totals in(columns, before), out(columns, after);
  auto judge = [&](const char *name, const auto &was, const auto &is, const auto &terms) {
    Budget budget{name};
    for (int64_t column = 0; column < columns; ++column) {
      if (in.negative[column])
        continue;
      ++budget.judged;
      long double change = is[column] - was[column];
      // A sum whose terms largely cancel is judged against their sizes.
      long double size = std::max(std::abs(was[column]), terms[column] / 2);
      double drift = change == 0 ? 0 : static_cast<double>(std::abs(change) / size);
      if (!std::isnan(budget.drift) && !(drift <= budget.drift)) {
        budget.drift = drift;
        budget.column = column;
      }
    }
    return budget;
  };
  return {judge("water", in.water, out.water, in.water),
          judge("energy", in.energy, out.energy, in.energyTerms)};
}

} // namespace graupel::runtime::icon
