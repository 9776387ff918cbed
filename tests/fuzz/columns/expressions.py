"""Expressions that read only defined values, and stay below 16 in magnitude.

In an exact kernel each value is also a multiple of 1/16. Sums and products of a few such values are
exact in any order and with any contraction, and `wrap` brings a result back into that set. A
quotient or an elementary function is wrapped too. For none of its possible operands does it come
near an odd multiple of 1/32, so its last bits cannot change how it is rounded."""

from .definitions import WHOLE, Guard, Span, reaches


def _neighbours(w, axis, part):
    """Subscripts other than the index itself that stay within the defined part."""
    span = w.spans[axis]
    found = [f"{axis}{step:+}" for step in (-1, -1, 1, -2) if reaches(part, span, step)]
    if isinstance(part, Span) and part.covers(span):
        first, last = span.ends
        found = [*found * 3, f"max({axis}-1,{first})", f"min({axis}+1,{last})"]
        found += [first] * (axis == "i")
    if isinstance(part, Span) and part.covers(WHOLE[axis]):
        found += {"i": ["near(i)", "n+1-i"], "k": ["m+1-k"], "j": ["4-j", "1"]}[axis]
    return found


def _fixed(w, axis, part):
    """Subscripts for an axis that has no open loop."""
    if axis == "i" or not isinstance(part, Span) or not part.covers(WHOLE[axis]):
        return []
    by_data = "i" in w.context and "section" not in w.context
    if axis == "j":
        return ["1", "2", "3", "mode", *["big"] * 4 * (by_data and bool(w.facts("big")))]
    return ["1", "m", "m", *["at(i)"] * by_data] if "levels" in w.context else []


def element(w, name, part, strays=0.3):
    """An element within that part of the variable, or None if there is none to be had here."""
    variable = w.variables[name]
    subscripts = []
    for axis, along in zip(variable.axes, part):
        if axis not in w.spans:
            choices = _fixed(w, axis, along)
        elif reaches(along, w.spans[axis]):
            chance = w.tangle * ("section" not in w.context) if axis == "i" else strays
            choices = (w.chance(chance) and _neighbours(w, axis, along)) or [axis]
        else:
            choices = [f"{axis}-1"] * (axis == "k" and reaches(along, w.spans[axis], -1))
        if not choices:
            return None
        subscripts.append(w.pick(*choices))
    return variable.element(subscripts)


def readable(w, names):
    """An element of each of these variables that may be read here."""
    facts = (fact for fact in w.facts(*names) if not fact.guard)
    return {f.name: text for f in facts if (text := element(w, f.name, f.part))}


def read(w, kinds, roles="input output work private uniform"):
    """Prefers the locals that nothing reads yet. Returns the variable's name and the element."""
    elements = readable(w, w.names(roles, kinds))
    if not elements:
        return None, None
    fresh = [name for name in w.unread if name in elements]
    local = [name for name in elements if not w.variables[name].is_argument]
    fields = [name for name in elements if set(w.spans) & set("ik") <= set(w.variables[name].axes)]
    likely = (w.chance(0.6) and fresh) or (w.chance(0.35) and local) or (w.chance(0.5) and fields)
    name = w.pick(*(likely or elements))
    w.unread = [other for other in w.unread if other != name]
    return name, elements[name]


def as_real(w, name, text):
    forms = {"real": "{}", "sum": "wrap({})", "logical": "merge(0.5d0, -0.25d0, {})"}
    return forms.get(w.variables[name].kind, "real(mod({}, 8), wp)").format(text)


def variable(w):
    return as_real(w, *read(w, "real sum"))


def literal(w, most=2):
    if w.is_exact:
        return f"({w.random.randint(int(-16 * most), int(16 * most)) / 16}d0)"
    return f"({w.random.uniform(-most, most):.2f}d0)"


def operand(w):
    if w.chance(0.8):
        return variable(w)
    choices = [literal(w), f"weight({'j' if 'j' in w.spans else 'mode'})", *w.constants]
    if "k" in w.spans:
        choices.append("(real(k, wp)/8)")
    if "i" in w.spans and "section" not in w.context and w.chance(0.3):
        choices.append("(real(mod(i, 5), wp)/4)")
    return w.pick(*choices)


def _costly(w, depth):
    """Its operand is a variable, since compilers need not fold a constant as libm computes it."""
    u = variable(w)
    forms = [f"{u}/3", f"sqrt(abs({u}))"]
    if w.chance(0.35):
        forms = [f"{u}/(1.5625d0 + 2*abs({real(w, depth - 1)}))"]
    elif "libm" in w.context:
        forms += [f"exp(-abs({u}))", f"abs({u})**0.3d0", f"log(1 + abs({u}))"]
    return f"{'wrap' * w.is_exact}({w.pick(*forms)})"


def real(w, depth=1):
    if depth == 0 or w.chance(0.15):
        return operand(w)
    if w.chance(0.15):
        return _costly(w, depth)
    u, v = variable(w) if w.chance(0.6) else real(w, depth - 1), real(w, depth - 1)
    if w.chance(0.12):
        return f"merge({u}, {v}, {condition(w, 0)})"
    forms = [f"wrap({u}*{v})", f"wrap({u} + dt*{v})", f"damp({u}, {v})"]
    forms += [f"max(-9d0, min(9d0, {u} {w.pick(*'+-')} {v}))", f"{w.pick('max', 'min')}({u}, {v})"]
    if w.is_exact:
        return w.pick(*forms, f"wrap({u} + {v})", f"wrap(2*{u} - {v})")
    return w.pick(*forms, *[f"(0.6d0*{u} - 0.4d0*{v})", f"(({u} + {v})/2)"] * 2)


def switch(w):
    """A guard that is the same for all columns."""
    guards = [Guard("sw1"), Guard("sw1"), Guard(".not. sw2"), Guard("mode > 1")]
    return w.pick(*guards, *[Guard("k > k0", "k"), Guard("mod(k, 2) == 1", "k")] * ("k" in w.spans))


def guard(w):
    """Usually one under which something has been defined."""
    usable = {f.guard for f in w.known if f.guard and set(f.guard.axes) <= set(w.spans)}
    if usable and w.chance(0.7):
        return w.pick(*sorted(usable))
    if "i" not in w.spans or w.chance(0.4):
        return switch(w)
    return Guard("p(i,k) > 0", "ik") if "k" in w.spans and w.chance(0.6) else Guard("land(i)", "i")


def comparison(w):
    left = variable(w)
    right = operand(w) if w.chance(0.4) else left
    return f"{left} {w.pick('>', '>', '<', '>=')} {literal(w, 0.5) if right == left else right}"


def condition(w, depth=1):
    if depth and w.chance(0.2):
        u, v = condition(w, 0), condition(w, 0)
        return w.pick(f"({u} .and. {v})", f"({u} .or. {v})", f"({u} .and. .not. ({v}))")
    name, text = read(w, "logical level", "work private") if w.chance(0.6) else (None, None)
    if name and w.variables[name].kind == "level":
        return f"{'k' if 'k' in w.spans else 'm'} {w.pick('>=', '>=', '>', '<')} {text}"
    return text or (guard(w).text if w.chance(0.15) else comparison(w))


def positive_product(w):
    """For an output that is never read. No step cancels, so its relative error is bounded."""

    def factor():
        u = variable(w)
        forms = [f"(0.5d0 + abs({u}))", f"sqrt(1 + abs({u}))", "3.7d0", "width"]
        if "libm" in w.context:
            forms += [f"exp(-abs({u}))", f"log(2 + abs({u}))", f"(0.25d0 + abs({u}))**0.3d0"]
            forms += [f"(0.5d0 + abs({u}))**dt", f"(0.5d0 + abs({u}))**(-1.25d0)"]
        return w.pick(*forms)

    first = f"abs({variable(w)})" + w.pick("", "**2", "**1.5d0" if "libm" in w.context else "")
    return first + "".join(w.pick(*"**/") + factor() for _ in range(w.random.randint(1, 3)))
