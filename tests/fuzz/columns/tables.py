"""Look-ups whose row comes from a quotient, a logarithm or a power that lands exactly on an edge,
and other values that fast math must not change. Each true result is representable, or is far from
an edge: `height` is a multiple of `width/4`, and `decade` is 1 or 3 times a power of ten."""

from . import expressions as ex
from .statements import columns, feed
from .writer import Forms

form = Forms()


def _position(w):
    """A real from 0 to 16 or so, which is often an integer."""
    code = "real(code(i,k), wp)"
    forms = ["height(i,k)/width", "quotient(height(i,k), width)", f"(49*{code})/49"]
    forms += [f"(width*({code} + k))/width", f"sqrt({code}*{code})"]
    if "libm" in w.context:
        forms += ["log10(decade(i,k))", "log10(decade(i,k))", "log10(10d0**code(i,k))"]
        forms += [f"({code}**2)**0.5d0", f"({code}**4)**0.25d0", f"({code} + 1)**real(mode, wp)"]
        forms += [f"10d0**{code}/decade(i,1)*decade(i,1)"] * (not w.is_exact)
        forms += [f"{w.pick('10d0', '3d0', '2d0')}**real(mod(code(i,k), 5), wp)"] * 2
    return w.pick(*forms)


def _row(w, position):
    value = w.pick("{}", "{}", "2*({})", "{} + 1", "4*({}) - 1", "max({}, 1d0)", "9 - {}")
    value = value.format(position)
    return w.pick(
        *(f"int({value})", f"floor({value})", f"floor({value})", f"ceiling({value})"),
        *(f"nint({value} + 0.5d0)", f"int(aint({value}))", f"row_of({value})"),
    )


def _look_up(w, position):
    feed(w, f"table(1 + modulo({_row(w, position)}, 7))")


@form(16, needs="i k")
def look_up(w):
    position = _position(w)
    if w.chance(0.3):
        w.emit(f"ratio = {position}")
        if w.chance(0.4):
            w.emit(f"if ({ex.condition(w)}) ratio = {_position(w)}")
        position = "ratio"
    _look_up(w, position)


@form(8, needs="k", without="i")
def look_up_through_an_array(w):
    with columns(w, w.columns):
        w.emit(f"scaled(i) = {_position(w)}")
    with columns(w, w.columns):
        _look_up(w, "scaled(i)")


@form(2, needs="i double")
def parentheses_that_prevent_overflow(w):
    u, v = ex.variable(w), ex.variable(w)
    feed(w, f"(({u}*2d0**1015)*2d0)*({v}*2d0**(-1015))*512d0/1024")


@form(2, needs="i k libm double")
def power_of_zero(w):
    """The exponential is exactly 0 where the time scale is huge, and the exponent may be 0."""
    u, v = ex.variable(w), ex.variable(w)
    w.emit("ratio = huge(1d0)", f"if ({u} > 0.25d0) ratio = 1/{u}")
    w.emit(f"rate(i,k) = rate(i,k) + exp(-ratio)**max({v}, 0d0)")
