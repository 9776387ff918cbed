"""Arguments for the Burgers and Vlasov kernels, and the tolerances of docs/stencils.md."""

import numpy as np

U = 2.0**-53
GHOSTS, VELOCITIES, VARIABLES = 4, 3, 11
POINTS = 5  # of the Lagrange stencil
UNWRITTEN = -7.0
# The name by which each entry is built, its kernel, and its procedure.
ENTRIES = {
    "burgers": ("burgers", "burgers_stage"),
    "vlasov": ("vlasov", "vlasov_step"),
    **{entry: ("vlasov", entry) for entry in ("advect_vx", "advect_vy", "moments")},
}


def burgers(nx, ny, nz, nblocks, rough=True):
    """Blocks on two levels of refinement. Rough data has a shock in every stencil."""
    shape = (nx + 2 * GHOSTS, ny + 2 * GHOSTS, nz + 2 * GHOSTS, VARIABLES, nblocks)
    random = np.random.default_rng(1)
    if rough:
        u = random.uniform(-1, 1, shape[::-1]).T
    else:
        b, v, z, y, x = np.ogrid[tuple(map(slice, shape[::-1]))]
        u = (np.sin(0.2 * x + 0.1 * y + v) * np.cos(0.3 * z + b)).T
    return {
        **{"nx": nx, "ny": ny, "nz": nz, "nblocks": nblocks, "dt": 0.001, "keep": 0.5},
        "width": 0.01 * random.integers(1, 3, nblocks),
        "u0": 0.9 * u,
        "u": u,
        "unew": np.full(shape, UNWRITTEN, order="F"),
        "dt_limit": np.array(UNWRITTEN),
    }


def vlasov(nx, nvx, nvy, rough=True):
    """The arguments of every Vlasov entry. Smooth fields shift a line by up to 3 cells, and rough
    ones by as much in each line apart."""
    random = np.random.default_rng(1)
    vmax, dt = 6.0, 0.1
    phases = (
        random.uniform(0, 2 * np.pi, (3, nx))
        if rough
        else 2 * np.pi * np.arange(nx) / nx + np.arange(3)[:, None]
    )
    ex, ey, bz = np.sin(phases) * 3 * vmax / (max(nvx, nvy, 1) * dt)
    return {
        **{"nx": nx, "nvx": nvx, "nvy": nvy, "vmax": vmax, "dt": dt},
        **{"ex": ex, "ey": ey, "bz": bz / vmax},
        "f": random.uniform(-0.01, 1, (nvy, nvx, nx)).T,
        "moved": np.full((nx, nvx, nvy), UNWRITTEN, order="F"),
        **{name: np.full(nx, UNWRITTEN) for name in ("rho", "jx", "jy")},
        **{name: np.array(UNWRITTEN) for name in ("f_min", "f_max")},
    }


def burgers_tolerances(given):
    roundings, gain = 2 * 32, 10 / 3
    peak = np.abs(given["u"]).max(initial=0)
    flux = gain**2 * np.abs(given["u"][..., :VELOCITIES, :]).max(initial=0) * peak
    state = roundings * U * (peak + 6 * given["dt"] / given["width"].min(initial=1) * flux)
    return {"unew": state}


def gather_tolerance(given, field, cells):
    """Without the factor max|f|."""
    lebesgue, slope = 1.4, 2.5
    force = np.abs(given[field]) + given["vmax"] * np.abs(given["bz"])
    shift = force.max(initial=0) * given["dt"] * cells / (2 * given["vmax"])
    return 2 * U * ((POINTS + 9) * lebesgue + 7 * shift * slope)


def moment_tolerances(given, f, error=0):
    """For each x, where each element of f may be `error` off."""
    count = given["nvx"] * given["nvy"]
    magnitude = np.abs(f).sum(axis=(1, 2))
    rho = (2 * (count + 8) * U * magnitude + count * error) * 4 * given["vmax"] ** 2 / max(count, 1)
    current = given["vmax"] * rho
    return {"rho": rho, "jx": current, "jy": current, "f_min": error, "f_max": error}


def tolerances(name, given, expected):
    """How far each result of fast math may lie from gfortran's."""
    if name == "burgers":
        limits = burgers_tolerances(given)
        step = min(float(expected["dt_limit"]), 1.0)
        speed = VELOCITIES * limits["unew"] / given["width"].min(initial=1)
        return limits | {"dt_limit": step * (8 * U + step * speed)}
    if name == "moments":
        return moment_tolerances(given, given["f"])
    peak = np.abs(given["f"]).max(initial=0)
    along_vx = gather_tolerance(given, "ex", given["nvx"]) * peak
    along_vy = gather_tolerance(given, "ey", given["nvy"]) * peak
    if name != "vlasov":
        return {"moved": along_vx if name == "advect_vx" else along_vy}
    both = 1.4 * (along_vx + along_vy)
    return {"f": both} | moment_tolerances(given, expected["f"], both)


def cases(name):
    """Among them tails of vectors, single cells, and lines shorter than the stencil."""
    if name == "burgers":
        yield burgers(8, 8, 8, 3, rough=False)
        yield from (burgers(*size) for size in ((5, 3, 2, 37), (1, 1, 1, 1), (4, 0, 4, 2)))
    else:
        yield vlasov(70, 40, 35, rough=False)
        yield from (vlasov(*size) for size in ((37, 19, 70), (3, 2, 1), (0, 4, 4)))


def used_tolerance(name, given, results, expected):
    """The largest share of its tolerance that any result uses. What has none must be equal."""
    limits = tolerances(name, given, expected)
    used = 0.0
    for key, value in expected.items():
        error = np.abs(np.asarray(results[key]) - value)
        limit = np.broadcast_to(limits.get(key, 0), error.shape)
        with np.errstate(divide="ignore"):
            shares = error[error != 0] / limit[error != 0]
        used = max(used, np.nan_to_num(shares, nan=np.inf).max(initial=0))
    return used
