"""Calls that pass arrays: sections, changes of rank, results, and whole regions of the kernel."""

from . import expressions as ex
from .statements import feed, output
from .variables import SIZES
from .words import words_in
from .writer import Forms

form = Forms()


@form(6, without="i")
def change_rank(w):
    lo, hi = w.columns.ends
    actual = w.pick(
        *("m, 1, a", "m, 1, b", "m, 3, q", "3*m, 1, q", "m + 1, 1, c", "1, m, a", "1, 1, s(1:n)"),
        *("m, 1, q(:,:,mode)", "m, 2, q(:,:,2:3)", "m, 1, c(:,1:m)", "m, 1, q(1,1,2)"),
    )
    test = "if (n > 0 .and. m > 0) " * actual.endswith("q(1,1,2)")
    if test or actual.startswith("3*m"):
        w.sequenced.add("q")
    w.emit(f"{test}call sweep({lo}, {hi}, n, {actual})")


@form(2, without="i")
def change_shape(w):
    """The callee's first dimension is not the caller's, so its columns are other ones."""
    transposed = "call sweep(1, m, m, n, 1, a)"
    call = w.pick(
        *(transposed, "call mix(n*m, b, p)", "call shift(n*m, a)"),
        *("call mix(2*n*m, q(:,:,1:2), q(:,:,2:3) + 0)", "call sweep(1, n/2, n/2, 2, m, b)"),
    )
    # An assumed shape must have the leading extents of a dummy of its rank.
    if call == transposed:
        w.sequenced.add("a")
    w.emit(call)


@form(7, needs="k", without="i")
def pass_a_level(w):
    part, (lo, hi) = w.columns.section, w.columns.ends
    count = f"{hi} - {lo} + 1"
    target = w.pick(f"a({part},k)", f"q({part},k,mode)", f"s({part})")
    w.emit(
        w.pick(
            f"call mix({count}, {target}, p({part},k))",
            f"call blend({target}, b({part},k))",
            f"call blend({target}, b({part},k), p({part},k))",
            f"call blend({target}, b({hi}:{lo}:-1,k))",
            f"call swap({target}, c({part},k))",
            f"{target} = smoothed({target})",
        )
    )


@form(1.5, needs="k", without="i")
def pass_a_first_element(w):
    lo, hi = w.columns.ends
    w.emit(f"if ({hi} >= {lo}) call mix({hi} - {lo} + 1, b({lo},k), c({lo},k-1))")
    w.sequenced |= {"b", "c"}


@form(4, needs="i")
def pass_a_column(w):
    target = w.pick("a(i,:)", "b(i,:)", "q(i,:,2)", "c(i,1:m)")
    w.emit(
        w.pick(
            *(f"call mix(m, {target}, r)", f"call shift(m, {target})"),
            *(f"call blend({target}, p(i,m:1:-1))", f"call blend({target}, r, p(i,:))"),
            *(f"{target} = smoothed(b(i,:))", "call shift(m - k0 + 1, a(i,k0:m))"),
        )
    )


@form(3, needs="i")
def function_of_a_column(w):
    species = ["q(i,k,:)"] * ("k" in w.spans)
    feed(w, f"weighed({w.pick('a(i,:)', 'p(i,k0:k1)', 'c(i,:)', *species)})")


@form(2, needs="i")
def pass_scalars(w):
    w.emit(f"kept = {ex.real(w)}", f"call swap(kept, {output(w)})")
    feed(w, "kept")


@form(8, without="callee turn", nests=True)
def outline(w):
    """Moves some statements into a procedure, to which all that they use is passed."""
    outer, w.lines = w.lines, []
    with w.scope("callee") as inside:
        w.statements(3)
    w.known |= inside
    body, w.lines = w.lines, outer
    name = f"part{w.label()}"
    # A loop over a list may lose its variable `i`, which an internal procedure would need.
    if "i" not in w.spans and w.chance(0.25):
        w.internal += [f"subroutine {name}()", *body, "end subroutine"]
        w.emit(f"call {name}()")
        return
    words = words_in(body) | set(SIZES)
    used = [each for each in w.variables.values() if each.name in words and not each.pattern]
    is_local = {index: index not in w.spans for index in "ikj"} | {"l": True}
    dummies = ", ".join(each.name for each in used if not is_local.get(each.name))
    w.procedures.append(f"subroutine {name}({dummies})")
    for each in used:
        is_constant = each.role == "input" or each.name in w.spans
        shape = each.assumed if each.name not in w.sequenced and w.chance(0.3) else each.bounds
        w.procedures.append(f"{each.type}{', intent(in)' * is_constant} :: {each.name}{shape}")
    w.procedures += [*body, "end subroutine"]
    w.emit(f"call {name}({dummies})")
