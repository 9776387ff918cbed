// A plain CUDA port of Graupel: one kernel for each phase, and the library's pow and exp.
// It is the yardstick for generated GPU code, so it is written as a careful porter would.
#include "benchmarks/cuda/call.h"

namespace {

#define R(number) static_cast<real>(number)

constexpr double Rd = 287.04, Rv = 461.51, Cpd = 1004.64, Cpv = 1869.46, Melt = 273.15;
constexpr double Cl = (3.1733 + 1) * Cpd, Ci = 2108, Ls = 2.8345e6;
constexpr real cvd = Cpd - Rd, cvv = Cpv - Rv, cl = Cl, ci = Ci, t0 = Melt, tHom = Melt - 37;
constexpr real lvc = 2.5008e6 - (Cpv - Cl) * Melt, lsc = Ls - (Cpv - Ci) * Melt;
constexpr real eps = 1e-15, tx = 3339.5, zero = 0, one = 1;
constexpr real iceShape = 0.7896092134994286;        // 4 * 130^(-1/3)
constexpr real diffusivity = 1.4706483095996819e-07; // 2.22e-5 * t0^(-1.94) * 101325 / Rd
constexpr real ventilation = 499.8446044236435;      // 0.4182 * sqrt(25 / 1.75e-5)

enum Species { Rain, Ice, Snow, Graupel, Cloud, Vapour, SpeciesCount };
enum Flag { Mask = 1, Sig = 2 };

__device__ real &at(const field &array, int column, int level) {
  return array.data[column + level * array.stride];
}

__device__ real saturationOverWater(real t, real rho) {
  return R(610.78) * exp(R(17.269) * (t - t0) / (t - R(35.86))) / (rho * R(Rv) * t);
}

__device__ real saturationOverIce(real t, real rho) {
  return R(610.78) * exp(R(21.875) * (t - t0) / (t - R(7.66))) / (rho * R(Rv) * t);
}

__device__ real heatCapacity(real vapour, real liquid, real frozen) {
  return cvd * (one - vapour - liquid - frozen) + cvv * vapour + cl * liquid + ci * frozen;
}

__device__ real snowIntercept(real t, real rho, real qs) {
  if (qs <= eps)
    return R(8e5);
  real u = max(min(t, t0), t0 - 40) - t0;
  real alpha = exp10(R(-1.65) + u * (R(5.45e-2) + u * R(3.27e-4)));
  real beta = R(1.42) + u * (R(1.19e-2) + u * R(9.60e-5));
  real n = R(13.5) * pow((qs + R(2e-6)) * rho / R(0.069), 4 - 3 * beta) / (alpha * alpha * alpha);
  real y = R(13.5 * 5.65e5) * exp(R(-0.107) * u);
  return min(min(100 * y, R(1e9)), max(max(y / 2, R(1e6)), n));
}

/// One grid point, what its rates share, and the rates from each species to each other.
struct Point {
  real q[SpeciesCount], t, p, rho, dt;
  real dw, di, d0, ns, lambda, iceNumber, iceMass;
  real eta = 0, deposition = 0;
  real rate[SpeciesCount][SpeciesCount] = {};

  __device__ bool has(Species x) const { return q[x] > eps; }
  __device__ void exchange(Species from, Species to, real value) {
    rate[from][to] = max(value, zero);
    rate[to][from] = max(-value, zero);
  }

  __device__ void warmRates(real droplets) {
    real qc = q[Cloud], qr = q[Rain], theta = t - t0;
    if (qc > R(1e-6) && t > tHom) {
      real tau = max(R(1e-30), min(one - qc / (qc + qr), R(0.9))), power = pow(tau, R(0.68));
      real phi = 600 * power * (one - power) * (one - power) * (one - power);
      real mass = qc * qc / droplets, share = tau / (tau + R(5e-5));
      rate[Cloud][Rain] = R(9.44e9 / (20 * 2.6e-10) * 24 / 9) * mass * mass *
                              (one + phi / ((one - tau) * (one - tau))) +
                          R(5.25) * qc * qr * share * share * share * share;
    }
    if (has(Rain) && dw + qc <= 0)
      rate[Rain][Vapour] = min(R(1.536e-3) * (one + R(19.0621) * pow(qr * rho, R(0.16667))) * -dw *
                                   pow(qr * rho, R(0.55555)),
                               (R(0.61) + theta * (R(-0.0163) + R(1.111e-4) * theta)) * -dw / dt);
    if (has(Cloud) && t < tHom)
      rate[Cloud][Ice] = qc / dt;
    if (has(Ice) && t > t0)
      rate[Ice][Cloud] = q[Ice] / dt;
    if (has(Cloud) && has(Snow) && t > tHom)
      rate[Cloud][Snow] = R(2.61 * 0.9 * 25) * ns * qc * pow(lambda, R(-3.5));
    if (has(Cloud) && has(Graupel) && t > tHom)
      rate[Cloud][Graupel] = R(4.43) * qc * pow(q[Graupel] * rho, R(0.94878));
    if (t >= t0) {
      rate[Cloud][Rain] += rate[Cloud][Snow] + rate[Cloud][Graupel];
      rate[Cloud][Snow] = rate[Cloud][Graupel] = 0;
    }
  }

  __device__ void iceRates() {
    real qi = q[Ice];
    real x = iceShape * eta * rho * qi * pow(iceMass, R(-0.67)) * di;
    exchange(Vapour, Ice, x > 0 ? min(x, di / dt) : max(max(x, di / dt), -qi / dt));
    deposition = min(rate[Vapour][Ice], di / dt);
    real sticking =
        max(max(min(exp(R(0.09) * (t - t0)), one), R(0.075)), R(3.5e-3) * (t - (t0 - 85)));
    rate[Ice][Snow] =
        max(deposition, zero) * R(2.0 / 3) / (pow(R(3e-9) / iceMass, R(2.0 / 3)) - one) +
        sticking * (R(1e-3) * qi + qi * R(2.61 * 25) * ns * pow(lambda, R(-3.5)));
    if (has(Graupel))
      rate[Ice][Graupel] = sticking * qi * R(2.46) * pow(rho * q[Graupel], R(0.94878));
    if (has(Rain))
      rate[Ice][Graupel] += R(1.72) * qi * pow(rho * q[Rain], R(7.0 / 8));
  }

  __device__ void coldRates(real saturation) {
    real qc = q[Cloud], qr = q[Rain];
    real diffusion = diffusivity * pow(t, R(0.94));
    eta = diffusion / (one + R(Ls * Ls / (2.4e-2 * Rv)) * diffusion * saturation / (t * t));
    deposition = min(zero, di / dt);
    if (has(Ice))
      iceRates();
    if (has(Cloud) && has(Snow) && t > tHom)
      rate[Snow][Graupel] = R(0.5) * qc * pow(q[Snow] * rho, R(0.75));
    if (!has(Rain))
      return;
    if (t <= tHom)
      rate[Rain][Graupel] = qr / dt;
    else if (t < t0 - 2 && (dw + qc <= 0 || qr > R(0.1) * qc))
      rate[Rain][Graupel] =
          (exp(R(0.66) * (t0 - 2 - t)) - one) * R(9.95e-5) * pow(qr * rho, R(1.75));
    if (has(Ice) && q[Snow] > R(1e-7))
      rate[Rain][Graupel] += R(1.24e-3) * (q[Ice] / iceMass) * pow(rho * qr, R(13.0 / 8));
  }

  __device__ void snowAndGraupelRates() {
    bool melting = t > t0 - tx * d0;
    real heat = t - t0 + (tx - R(389.5)) * d0;
    if (has(Snow)) {
      real x;
      if (t < t0) {
        x = 4 * ns * eta / rho * (one + ventilation * pow(lambda, R(-0.75))) * di /
            (lambda * lambda + R(1e-15));
        x = x > 0 ? min(x, di / dt - deposition) : x;
        x = q[Snow] <= R(1e-7) ? min(x, zero) : x;
      } else {
        real size = pow(q[Snow] * rho, R(0.8));
        x = size * (melting ? (R(31282.3) / p + R(0.241897)) * min(zero, d0)
                            : (R(0.28003) - R(0.146293e-6) * p) * dw);
        if (melting && t > t0)
          rate[Snow][Rain] = (R(79.6863) / p + R(0.612654e-3)) * heat * size;
      }
      exchange(Vapour, Snow, max(x, -q[Snow] / dt));
    }
    if (has(Graupel)) {
      real size = pow(q[Graupel] * rho, R(0.6));
      real y = t < t0 ? (R(0.398561) - R(0.00152398) * t + R(2554.99) / p + R(2.6531e-7) * p) * di
               : melting ? (R(0.153907) - R(7.86703e-7) * p) * min(zero, d0)
                         : (R(0.0418521) - R(4.7524e-8) * p) * dw;
      exchange(Vapour, Graupel, max(y * size, -q[Graupel] / dt));
      if (melting && t > t0)
        rate[Graupel][Rain] = (R(12.31698) / p + R(7.39441e-5)) * heat * size;
    }
  }

  __device__ void findRates(bool sig, real droplets) {
    real saturation = saturationOverIce(t, rho);
    dw = q[Vapour] - saturationOverWater(t, rho);
    di = q[Vapour] - saturation;
    ns = snowIntercept(t, rho, q[Snow]);
    lambda = has(Snow) ? cbrt(R(2 * 0.069) * ns / (q[Snow] * rho)) : R(1e10);
    warmRates(droplets);
    if (t < t0) {
      iceNumber = min(R(250e3), 5 * exp(R(0.304) * (t0 - t))) / rho;
      iceMass = max(R(1e-12), min(q[Ice] / iceNumber, R(1e-9)));
      if (sig)
        coldRates(saturation);
      if (!has(Ice) && ((t < t0 - 25 && di > 0) || (t <= t0 - 6 && has(Cloud))))
        rate[Vapour][Ice] += min(R(1e-12) * iceNumber, max(di, zero)) / dt;
    }
    if (sig) {
      d0 = q[Vapour] - R(610.78 / (Rv * Melt)) / rho;
      snowAndGraupelRates();
    }
  }

  __device__ real sinkOf(int x) const {
    real sum = 0;
    for (real each : rate[x])
      sum += each;
    return sum;
  }

  /// Without SIG no rate leaves snow, ice or graupel, so their sinks are 0 as they should be.
  __device__ void limitAndUpdate() {
    real change[SpeciesCount];
#pragma unroll
    for (int x = 0; x < SpeciesCount; ++x) {
      real sink = sinkOf(x), most = q[x] / dt;
      if (sink > most && q[x] > eps) {
        real scale = most / sink;
        for (real &each : rate[x])
          each *= scale;
        sink = sinkOf(x);
      }
      change[x] = -sink;
    }
#pragma unroll
    for (int x = 0; x < SpeciesCount; ++x) {
      real source = 0;
      for (auto &from : rate)
        source += from[x];
      change[x] += source;
      q[x] = max(zero, q[x] + change[x] * dt);
    }
    t += dt *
         ((change[Cloud] + change[Rain]) * (lvc - (cl - cvv) * t) +
          (change[Ice] + change[Snow] + change[Graupel]) * (lsc - (ci - cvv) * t)) /
         heatCapacity(q[Vapour], q[Cloud] + q[Rain], q[Snow] + q[Ice] + q[Graupel]);
  }
};

/// What one species carries down a column.
struct Fall {
  real flux = 0, speed = 0;

  __device__ void step(real &q, real below, real rho, real zeta, real factor, real b, real m0) {
    real mass = q * rho, available = mass / zeta + 2 * flux;
    real out = min(mass * factor * pow(mass + m0, b), available);
    q = zeta * (available - out) / ((one + zeta * speed) * rho);
    flux = (q * rho * speed + out) / 2;
    speed = factor * pow((q + below) / 2 * rho + m0, b);
  }
};

} // namespace

extern "C" __global__ void __launch_bounds__(THREADS) classify(const call c) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= c.columns)
    return;
  int top[FALLING] = {c.levels, c.levels, c.levels, c.levels};
  for (int k = c.levels - 1; k >= 0; --k) {
    real q[FALLING] = {at(c.qr, i, k), at(c.qi, i, k), at(c.qs, i, k), at(c.qg, i, k)};
    real qc = at(c.qc, i, k), t = at(c.t, i, k);
    bool sig = max(q[Ice], max(q[Snow], q[Graupel])) > eps;
    bool mask = sig || max(qc, q[Rain]) > eps ||
                (t < t0 - 25 && at(c.qv, i, k) > saturationOverIce(t, at(c.rho, i, k)));
    c.flags[i + int64_t{k} * c.columns] = (mask ? Mask : 0) | (sig ? Sig : 0);
    for (int x = 0; x < FALLING; ++x)
      top[x] = q[x] > eps ? k : top[x];
  }
  for (int x = 0; x < FALLING; ++x)
    c.top[i + int64_t{x} * c.columns] = top[x];
}

extern "C" __global__ void __launch_bounds__(THREADS) transitions(const call c) {
  int i = blockIdx.x * THREADS + threadIdx.x, k = blockIdx.y;
  int flags = i < c.columns ? c.flags[i + int64_t{k} * c.columns] : 0;
  if (!(flags & Mask))
    return;
  const field species[SpeciesCount] = {c.qr, c.qi, c.qs, c.qg, c.qc, c.qv};
  Point point;
  for (int x = 0; x < SpeciesCount; ++x)
    point.q[x] = at(species[x], i, k);
  point.t = at(c.t, i, k);
  point.p = at(c.p, i, k);
  point.rho = at(c.rho, i, k);
  point.dt = c.dt;
  point.findRates(flags & Sig, *c.droplets);
  point.limitAndUpdate();
  for (int x = 0; x < SpeciesCount; ++x)
    at(species[x], i, k) = point.q[x];
  at(c.t, i, k) = point.t;
}

extern "C" __global__ void __launch_bounds__(THREADS) sedimentation(const call c) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= c.columns)
    return;
  int top[FALLING], first = c.levels;
  for (int x = 0; x < FALLING; ++x) {
    top[x] = c.top[i + int64_t{x} * c.columns];
    first = min(first, top[x]);
  }
  Fall rain, ice, snow, graupel;
  real energyFlux = 0;
  // All threads count from the top, so that a warp's accesses stay on one level.
  for (int k = 0; k < c.levels; ++k) {
    if (k < first)
      continue;
    int below = min(k + 1, c.levels - 1);
    real t = at(c.t, i, k), tBelow = at(c.t, i, below), rho = at(c.rho, i, k), dz = at(c.dz, i, k);
    real qv = at(c.qv, i, k), qc = at(c.qc, i, k), qr = at(c.qr, i, k);
    real qi = at(c.qi, i, k), qs = at(c.qs, i, k), qg = at(c.qg, i, k);
    real liquid = qc + qr, frozen = qs + qi + qg;
    real energy = rho * dz * (heatCapacity(qv, liquid, frozen) * t - liquid * lvc - frozen * lsc) +
                  energyFlux;
    real zeta = c.dt / (2 * dz), sigma = sqrt(R(1.225) / rho);
    if (k >= top[Rain]) {
      rain.step(qr, at(c.qr, i, below), rho, zeta, R(14.58) * sigma, R(0.111), R(1e-12));
      at(c.qr, i, k) = qr;
    }
    if (k >= top[Ice]) {
      real factor = R(1.25) * pow(sigma, R(2.0 / 3));
      ice.step(qi, at(c.qi, i, below), rho, zeta, factor, R(0.160), R(1e-12));
      at(c.qi, i, k) = qi;
    }
    if (k >= top[Snow]) {
      real factor = R(57.80) * sigma * pow(snowIntercept(t, rho, qs), R(-1.0 / 6));
      snow.step(qs, at(c.qs, i, below), rho, zeta, factor, R(1.0 / 6), R(1e-12));
      at(c.qs, i, k) = qs;
    }
    if (k >= top[Graupel]) {
      graupel.step(qg, at(c.qg, i, below), rho, zeta, R(12.24) * sigma, R(0.217), R(1e-8));
      at(c.qg, i, k) = qg;
    }
    real frozenFlux = snow.flux + ice.flux + graupel.flux;
    at(c.pflx, i, k) = frozenFlux + rain.flux;
    energyFlux = c.dt * (rain.flux * (cl * t - cvd * tBelow - lvc) +
                         frozenFlux * (ci * t - cvd * tBelow - lsc));
    liquid = qc + qr;
    frozen = qs + qi + qg;
    at(c.t, i, k) = (energy - energyFlux + rho * dz * (liquid * lvc + frozen * lsc)) /
                    (rho * dz * heatCapacity(qv, liquid, frozen));
  }
  c.rain[i] = rain.flux;
  c.ice[i] = ice.flux;
  c.snow[i] = snow.flux;
  c.graupel[i] = graupel.flux;
  c.energy[i] = energyFlux / c.dt;
}
