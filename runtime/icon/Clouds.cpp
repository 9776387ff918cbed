#include "runtime/icon/Clouds.h"

#include "runtime/files/Layout.h"
#include "runtime/loading/Manifest.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace graupel::runtime {
namespace {

enum Species { Cloud, Ice, Rain, Snow, Graupel, SpeciesCount };

/// One kind of weather: where it is, and the most that it holds of each species (kg/kg).
struct System {
  double base, top; ///< As shares of the tropopause's height.
  std::array<double, SpeciesCount> most;
};

constexpr System systems[] = {
    {0.08, 1.00, {2e-3, 3e-4, 2e-3, 8e-4, 2e-3}}, // convection
    {0.04, 0.15, {5e-4, 0, 3e-5, 0, 0}},          // drizzling stratus
    {0.12, 0.75, {3e-4, 8e-5, 4e-4, 6e-4, 5e-5}}, // a front
    {0.70, 0.98, {0, 6e-5, 0, 2e-5, 0}},          // cirrus
    {0.35, 0.60, {2e-4, 2e-5, 1e-5, 6e-5, 0}},    // a mixed-phase layer
};

/// Each run of this many columns holds one system.
constexpr int64_t regionWidth = 96;
constexpr double t0 = 273.15, rd = 287.04, rv = 461.51, gravity = 9.80665, modelTop = 24e3;

constexpr const char *fieldNames[] = {"zg", "t", "p", "rho", "qv", "qc", "qi", "qr", "qs", "qg"};
using Point = std::array<double, std::size(fieldNames)>;

/// SplitMix64. The standard library's distributions differ between implementations.
uint64_t mix(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

struct Random {
  uint64_t state;
  double between(double low, double high) {
    state = mix(state);
    return low + (high - low) * 0x1p-53 * static_cast<double>(state >> 11);
  }
};

/// 0 up to `from`, 1 beyond `to`, and linear between; `to` may be the smaller.
double ramp(double x, double from, double to) {
  return std::clamp((x - from) / (to - from), 0., 1.);
}

double saturation(double t, double rho, bool overIce) {
  double exponent = overIce ? 21.875 * (t - t0) / (t - 7.66) : 17.269 * (t - t0) / (t - 35.86);
  return 610.78 * std::exp(exponent) / (rho * rv * t);
}

class Column {
public:
  Column(const CloudOptions &options, uint64_t index) : levels(options.levels) {
    uint64_t seed = mix(options.seed);
    uint64_t place = options.scattered ? mix(seed ^ index) >> 40 : index;
    random = {mix(seed + 2 * place)};
    Random regional{mix(seed + 2 * (place / regionWidth) + 1)};
    system = systems[place / regionWidth % std::size(systems)];

    double slack = 0.5 * std::min(options.cover, 1 - options.cover);
    double width = options.cover + regional.between(-slack, slack);
    double across = (static_cast<double>(place % regionWidth) + 0.5) / regionWidth;
    across = (across - regional.between(0, 1 - width)) / std::max(width, 1e-9);
    strength = across > 0 && across < 1 ? std::sin(std::numbers::pi * across) : 0;

    // From the tropics to a pole and back, out of step with the systems.
    double warmth = 0.5 + 0.5 * std::cos(static_cast<double>(place) / 117);
    surfaceT = 256 + 46 * warmth + random.between(-0.5, 0.5);
    tropopause = 8e3 + 7.5e3 * warmth;
    ground = 150 * (1 + std::sin(static_cast<double>(place) / 23));
    base = tropopause * system.base * regional.between(0.9, 1.1);
    top = base + (tropopause * system.top - base) * (0.6 + 0.4 * strength);
  }

  Point at(int64_t level) {
    double z = (halfLevel(level) + halfLevel(level + 1)) / 2;
    constexpr double lapse = 6.5e-3;
    double aloft = std::max(z - tropopause, 0.);
    double t = surfaceT - lapse * (z - aloft);
    double p = 101325 * std::pow(t / surfaceT, gravity / (rd * lapse)) *
               std::exp(-gravity * aloft / (rd * t));
    t += 1e-3 * aloft + random.between(-0.2, 0.2);
    double rho = p / (rd * t);

    // Clear air is below saturation over both water and ice.
    double qv = saturation(t, rho, t < t0) * random.between(0.55, 0.65);
    qv = aloft > 0 ? std::min(qv, 3e-6) : qv;
    std::array<double, SpeciesCount> q{};
    if (strength > 0 && z - ground < top) {
      q = condensate(z - ground, t);
      if (q[Cloud] > 0)
        qv = saturation(t, rho, false) * random.between(0.995, 1.005);
      else if (z - ground > base)
        qv = saturation(t, rho, t < t0) * random.between(0.92, t < t0 ? 1.15 : 1);
      else
        qv *= 1.3;
    }
    return {z, t, p, rho, qv, q[Cloud], q[Ice], q[Rain], q[Snow], q[Graupel]};
  }

private:
  /// Layers thicken upwards, and follow the terrain near the ground.
  double halfLevel(int64_t level) const {
    double share = 1 - static_cast<double>(level) / static_cast<double>(levels);
    return ground + (modelTop - ground) * share * (0.08 + 0.92 * share);
  }

  /// Each species reaches a little beyond its own temperatures, where it freezes or melts.
  std::array<double, SpeciesCount> condensate(double height, double t) {
    double inside = ramp(height, base, base + 0.2 * (top - base));
    double falling = ramp(height, top, base) * ramp(height, base - 2500, base);
    // A system's flanks are young: their droplets have not yet frozen, nor has ice formed.
    double theta = t - t0, mature = std::max(ramp(strength, 0.3, 0.6), ramp(theta, -38, -42));
    std::array<double, SpeciesCount> q = system.most;
    q[Cloud] *= inside * ramp(theta, -42, -10);
    q[Ice] *= std::max(inside, 0.05 * falling) * mature * ramp(theta, 2, -30);
    q[Rain] *= falling * std::max(ramp(theta, -8, 3), 0.02 * ramp(theta, -42, -20));
    q[Snow] *= falling * mature * ramp(theta, 2.5, -2);
    q[Graupel] *= falling * mature * ramp(theta, 12, 0);
    for (double &each : q)
      each *= strength * random.between(0.6, 1);
    // Snow that melts away within a step leaves a rounding residue that may count as present, and
    // then changes the fall speed. A field with such points could not judge an f32 build.
    if (theta > 0 && q[Snow] < 2e-5 * (1 + theta * theta * theta))
      q[Snow] = 0;
    return q;
  }

  int64_t levels;
  Random random{};
  System system{};
  double strength, surfaceT, tropopause, ground, base, top;
};

} // namespace

void writeClouds(const CloudOptions &options, NetcdfFile &file) {
  Layout layout{{{"height", options.levels}, {"ncells", options.columns}}, {1}, 0};
  std::vector<Variable> variables;
  for (const char *name : fieldNames) {
    const Quantity &quantity = *Manifest::shipped().findField(name);
    variables.push_back(file.define(quantity.variable, GRAUPEL_F64, layout.dimensions));
    variables.back().set("long_name", quantity.longName);
    variables.back().set("units", quantity.units);
  }
  Variable globals = file.globals();
  globals.set("Conventions", "CF-1.8");
  globals.set("title",
              concat("Synthetic clouds: cover ", options.cover, ", ",
                     options.scattered ? "scattered" : "clumped", ", seed ", options.seed));
  globals.set("source", "graupel " GRAUPEL_VERSION);

  int64_t width = std::max<int64_t>(1, (1 << 18) / options.levels);
  forEachRange(options.columns, width, [&](Range range) {
    std::vector fields(variables.size(), std::vector<double>(range.count * options.levels));
    for (int64_t i = 0; i < range.count; ++i) {
      Column column(options, range.first + i);
      for (int64_t level = 0; level < options.levels; ++level) {
        Point point = column.at(level);
        for (size_t field = 0; field < point.size(); ++field)
          fields[field][level * range.count + i] = point[field];
      }
    }
    for (size_t field = 0; field < fields.size(); ++field)
      layout.write(variables[field], range, fields[field].data());
  });
}

} // namespace graupel::runtime
