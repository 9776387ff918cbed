"""The Graupel equations in plain Python, one point at a time: a second statement of the scheme,
which shares no code with kernels/graupel.f90. Arrays are (columns, levels)."""

from math import exp, sqrt

RD, RV, CPD, CPV = 287.04, 461.51, 1004.64, 1869.46
CVD, CVV, CL, CI = CPD - RD, CPV - RV, (3.1733 + 1) * CPD, 2108
T0, EPS, TX, LS = 273.15, 1e-15, 3339.5, 2.8345e6
THOM = T0 - 37
LVC, LSC = 2.5008e6 - (CPV - CL) * T0, LS - (CPV - CI) * T0
SPECIES = "vcrsig"
FALL = {
    "r": (14.58, 0.111, 1e-12),
    "i": (1.25, 0.160, 1e-12),
    "s": (57.80, 1 / 6, 1e-12),
    "g": (12.24, 0.217, 1e-8),
}


def qsw(t, rho):
    return 610.78 * exp(17.269 * (t - T0) / (t - 35.86)) / (rho * RV * t)


def qsi(t, rho):
    return 610.78 * exp(21.875 * (t - T0) / (t - 7.66)) / (rho * RV * t)


def heat(q):
    """The heat capacity, and the latent part of the internal energy."""
    liquid, frozen = q["c"] + q["r"], q["s"] + q["i"] + q["g"]
    cv = CVD * (1 - q["v"] - liquid - frozen) + CVV * q["v"] + CL * liquid + CI * frozen
    return cv, liquid * LVC + frozen * LSC


def snow_intercept(t, rho, qs):
    if qs <= EPS:
        return 8e5
    u = min(max(t, T0 - 40), T0) - T0
    alpha = 10 ** (-1.65 + 5.45e-2 * u + 3.27e-4 * u * u)
    beta = 1.42 + 1.19e-2 * u + 9.60e-5 * u * u
    n = 13.5 * ((qs + 2e-6) * rho / 0.069) ** (4 - 3 * beta) / alpha**3
    y = 13.5 * 5.65e5 * exp(-0.107 * u)
    return min(100 * y, 1e9, max(0.5 * y, 1e6, n))


def processes(t, p, rho, q, dt, nc, sig):
    """Yields (name, "ab", rate from a to b) for each process whose condition holds."""
    qv, qc, qr, qs, qi, qg = (q[x] for x in SPECIES)
    cloud, rain, snow, ice, graupel = (q[x] > EPS for x in "crsig")
    theta, dw, di, d0 = t - T0, qv - qsw(t, rho), qv - qsi(t, rho), qv - qsw(T0, rho)
    ns = snow_intercept(t, rho, qs)
    slope = (2 * 0.069 * ns / (qs * rho)) ** (1 / 3) if snow else 1e10
    ni = min(250e3, 5 * exp(0.304 * (T0 - t))) / rho
    mi = max(1e-12, min(qi / ni, 1e-9))
    sticking = max(min(exp(0.09 * theta), 1), 0.075, 3.5e-3 * (t - (T0 - 85)))
    diffusivity = 2.22e-5 * T0**-1.94 * 101325 / RD * t**0.94
    eta = diffusivity / (1 + LS**2 / (2.4e-2 * RV) * diffusivity * qsi(t, rho) / t**2)

    def signed(name, x, rate):
        return (name, "v" + x, rate) if rate > 0 else (name, x + "v", -rate)

    if qc > 1e-6 and t > THOM:
        tau = max(1e-30, min(1 - qc / (qc + qr), 0.9))
        phi = 600 * tau**0.68 * (1 - tau**0.68) ** 3
        k = 9.44e9 / (20 * 2.6e-10) * 24 / 9
        yield "autoconversion", "cr", k * (qc * qc / nc) ** 2 * (1 + phi / (1 - tau) ** 2)
        yield "accretion", "cr", 5.25 * qc * qr * (tau / (tau + 5e-5)) ** 4
    if rain and dw + qc <= 0:
        free = 1.536e-3 * (1 + 19.0621 * (qr * rho) ** 0.16667) * (qr * rho) ** 0.55555
        yield (
            "evaporation",
            "rv",
            -dw * min(free, (0.61 - 0.0163 * theta + 1.111e-4 * theta**2) / dt),
        )
    if cloud and t < THOM:
        yield "freezing", "ci", qc / dt
    if ice and t > T0:
        yield "melting", "ic", qi / dt
    if cloud and snow and t > THOM:
        yield "snow riming", "cs" if t < T0 else "cr", 2.61 * 0.9 * 25 * ns * qc * slope**-3.5
    if cloud and graupel and t > THOM:
        yield "graupel riming", "cg" if t < T0 else "cr", 4.43 * qc * (qg * rho) ** 0.94878
    if not ice and ((t < T0 - 25 and di > 0) or (t <= T0 - 6 and cloud)):
        yield "nucleation", "vi", min(1e-12 * ni, max(di, 0)) / dt
    if not sig:
        return

    d = min(0, di / dt)
    if t < T0 and ice:
        x = 4 * 130 ** (-1 / 3) * eta * rho * qi * mi**-0.67 * di
        x = min(x, di / dt) if x > 0 else max(x, di / dt, -qi / dt)
        yield signed("cold", "i", x)
        d = min(max(x, 0), di / dt)
        yield "growth", "is", max(d, 0) * (2 / 3) / ((3e-9 / mi) ** (2 / 3) - 1)
        yield "aggregation", "is", sticking * qi * (1e-3 + 2.61 * 25 * ns * slope**-3.5)
        if graupel:
            yield "collection", "ig", sticking * qi * 2.46 * (rho * qg) ** 0.94878
        if rain:
            yield "collection by rain", "ig", 1.72 * qi * (rho * qr) ** (7 / 8)
        if rain and qs > 1e-7:
            yield "contact", "rg", 1.24e-3 * (qi / mi) * (rho * qr) ** (13 / 8)
    if THOM < t < T0 and cloud and snow:
        yield "heavy riming", "sg", 0.5 * qc * (qs * rho) ** 0.75
    if rain and THOM < t < T0 - 2 and (dw + qc <= 0 or qr > 0.1 * qc):
        yield "immersion", "rg", (exp(0.66 * (T0 - 2 - t)) - 1) * 9.95e-5 * (qr * rho) ** 1.75
    if rain and t <= THOM:
        yield "freezing", "rg", qr / dt

    regime = "cold" if t < T0 else "wet" if t > T0 - TX * d0 else "dry"
    melt = theta + (TX - 389.5) * d0
    if snow:
        mass = (qs * rho) ** 0.8
        if regime == "cold":
            x = 4 * ns * eta / rho * (1 + 0.4182 * sqrt(25 / 1.75e-5) * slope**-0.75)
            x *= di / (slope**2 + 1e-15)
            x = min(x, di / dt - d) if x > 0 else x
            x = min(x, 0) if qs <= 1e-7 else x
        elif regime == "wet":
            x = (31282.3 / p + 0.241897) * min(0, d0) * mass
        else:
            x = (0.28003 - 0.146293e-6 * p) * dw * mass
        yield signed(regime, "s", max(x, -qs / dt))
        if t > T0 and regime == "wet":
            yield "melting", "sr", (79.6863 / p + 0.612654e-3) * melt * mass
    if graupel:
        mass = (qg * rho) ** 0.6
        y = {
            "cold": (0.398561 - 0.00152398 * t + 2554.99 / p + 2.6531e-7 * p) * di,
            "wet": (0.153907 - 7.86703e-7 * p) * min(0, d0),
            "dry": (0.0418521 - 4.7524e-8 * p) * dw,
        }[regime]
        yield signed(regime, "g", max(y * mass, -qg / dt))
        if t > T0 and regime == "wet":
            yield "melting", "gr", (12.31698 / p + 7.39441e-5) * melt * mass


def transitions(t, p, rho, q, dt, nc, mask=True, sig=True, reached=None):
    """Updates q and returns the new temperature. `mask` and `sig` say which guards are on."""
    if mask and not (max(q[x] for x in "crsig") > EPS or (t < T0 - 25 and q["v"] > qsi(t, rho))):
        return t
    sig = not sig or max(q[x] for x in "sig") > EPS
    rates = {a + b: 0.0 for a in SPECIES for b in SPECIES}
    for name, path, rate in processes(t, p, rho, q, dt, nc, sig):
        rates[path] += rate
        if reached is not None and rate > 0:
            reached.add(f"{name} {path}")

    sinks = dict.fromkeys(SPECIES, 0.0)
    for a in SPECIES if sig else "vcr":
        sinks[a] = sum(rates[a + b] for b in SPECIES)
        if sinks[a] > q[a] / dt and q[a] > EPS:
            for b in SPECIES:
                rates[a + b] *= q[a] / dt / sinks[a]
            sinks[a] = sum(rates[a + b] for b in SPECIES)
    change = {b: sum(rates[a + b] for a in SPECIES) - sinks[b] for b in SPECIES}
    for x in SPECIES:
        q[x] = max(0, q[x] + change[x] * dt)
    liquid = (change["c"] + change["r"]) * (LVC - (CL - CVV) * t)
    frozen = (change["i"] + change["s"] + change["g"]) * (LSC - (CI - CVV) * t)
    return t + dt * (liquid + frozen) / heat(q)[0]


def sediment(t, q, rho, dz, dt, first, pflx):
    """One column, in place; species x falls from level `first[x]`. Returns the surface fluxes."""
    flux, speed, energy_flux = dict.fromkeys(FALL, 0.0), dict.fromkeys(FALL, 0.0), 0.0
    for k in range(min(first.values()), len(t)):
        below = min(k + 1, len(t) - 1)
        cv, latent = heat(q[k])
        energy = rho[k] * dz[k] * (cv * t[k] - latent) + energy_flux
        zeta, sigma = dt / (2 * dz[k]), sqrt(1.225 / rho[k])
        for x, (a, b, m0) in FALL.items():
            if k < first[x]:
                continue
            factor = a * (sigma ** (2 / 3) if x == "i" else sigma)
            if x == "s":
                factor *= snow_intercept(t[k], rho[k], q[k][x]) ** (-1 / 6)
            mass, under = q[k][x] * rho[k], q[below][x]
            available = mass / zeta + 2 * flux[x]
            leaving = min(mass * factor * (mass + m0) ** b, available)
            q[k][x] = zeta * (available - leaving) / ((1 + zeta * speed[x]) * rho[k])
            flux[x] = (q[k][x] * rho[k] * speed[x] + leaving) / 2
            speed[x] = factor * ((q[k][x] + under) / 2 * rho[k] + m0) ** b
        frozen = flux["s"] + flux["i"] + flux["g"]
        pflx[k] = frozen + flux["r"]
        energy_flux = dt * flux["r"] * (CL * t[k] - CVD * t[below] - LVC)
        energy_flux += dt * frozen * (CI * t[k] - CVD * t[below] - LSC)
        cv, latent = heat(q[k])
        t[k] = ((energy - energy_flux) / (rho[k] * dz[k]) + latent) / cv
    return flux | {"e": energy_flux / dt}


def graupel_run(arguments, **options):
    """Works in place on a mapping of the kernel's arguments. `options` go to `transitions`."""
    a, dt = arguments, arguments["dt"]
    levels, nc = slice(a["kstart"] - 1, a["ke"]), float(a["qnc"][a["ivstart"] - 1])
    for i in range(a["ivstart"] - 1, a["ivend"]):
        t, p, rho, dz = (a[name][i, levels].tolist() for name in ("t", "p", "rho", "dz"))
        q = [
            dict(zip(SPECIES, each))
            for each in zip(*(a["q" + x][i, levels].tolist() for x in SPECIES))
        ]
        first = {x: next((k for k, each in enumerate(q) if each[x] > EPS), len(q)) for x in FALL}
        t = [transitions(*point, dt, nc, **options) for point in zip(t, p, rho, q)]
        for x, flux in sediment(t, q, rho, dz, dt, first, a["pflx"][i, levels]).items():
            a[f"pr{x}_gsp"][i] = flux
        a["t"][i, levels] = t
        for x in SPECIES:
            a["q" + x][i, levels] = [each[x] for each in q]


def adjust(t, rho, q, steps=6):
    """The saturation adjustment at one point: the new T, qv and qc."""
    water, frozen = q["v"] + q["c"], q["s"] + q["i"] + q["g"]
    c0 = CVD * (1 - water - q["r"] - frozen) + CL * q["r"] + CI * frozen
    c = c0 + CVV * q["v"] + CL * q["c"]
    u = c * t - q["c"] * LVC
    dry = u / (c + q["c"] * (CVV - CL))
    if water <= qsw(dry, rho):
        return dry, water, 0.0
    for _ in range(steps):
        vapour = qsw(t, rho)
        slope = vapour * (17.269 * (T0 - 35.86) / (t - 35.86) ** 2 - 1 / t)
        c = c0 + CVV * vapour + CL * (water - vapour)
        t -= (c * t - (water - vapour) * LVC - u) / (c + slope * (LVC + (CVV - CL) * t))
    return t, qsw(t, rho), max(water - qsw(t, rho), 0)
