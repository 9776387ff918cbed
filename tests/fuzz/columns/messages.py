"""Messages and error codes: failures, errors that a caller handles, and texts that report success.
Most calls have a `limit` that nothing reaches, so that their results are compared."""

from . import expressions as ex
from .statements import columns, feed, output
from .writer import Forms

failure = Forms()
form = Forms()


def _stop(w):
    message = f"check {w.label()} has failed"
    w.stops.append(message)
    return w.pick(*("error stop '{}'", "stop '{}'", "call give_up('{}')")).format(message)


@failure(8, needs="i stop")
def stop_check(w):
    w.emit(f"if ({ex.variable(w)} > limit) {_stop(w)}")


@failure(2, needs="stop", without="i")
def stop_for_any_column(w):
    if w.chance(0.5):
        w.emit(f"if (any(s({w.columns.section}) > limit)) {_stop(w)}")
        return
    w.emit("some = .false.")
    with columns(w):
        w.emit(f"if ({ex.variable(w)} > limit) some = .true.")
    w.emit(f"if (some) {_stop(w)}")


@failure(8, needs="i code", without="callee")
def return_a_code(w):
    with w.when(f"{ex.variable(w)} > limit"):
        lines = [f"text = 'error {w.label()}'", f"flag = {w.pick('1', '2', 'i', '-1')}"]
        w.emit(*w.random.sample(lines, 2), *["return"] * w.chance(0.8))


@failure(4, needs="i code", without="callee")
def pass_a_code_on(w):
    w.emit(f"call inspect({ex.variable(w)}, limit, text, flag)", "if (flag /= 0) return")


@form(12, needs="i")
def handle_an_error(w):
    text, code = w.pick(("text", "flag"), ("text", "flag"), ("note", "status"), ("text", "status"))
    if code == "flag" and "code" in w.context:
        code = "status"  # or an earlier failure would be forgotten
    w.emit(*["status = 0"] * (code == "status"), *["note = ''"] * (text == "note"))
    w.emit(f"call inspect({ex.variable(w)}, 1d0, {text}, {code})")
    with w.when(f"{code} /= 0"):
        w.emit(f"{output(w)} = {ex.operand(w)}", f"{code} = 0")
        w.emit(*w.pick([f"{text} = ''"], [f"{text} = ''"], ["text = 'repaired'"], []))


@form(4, needs="i")
def warn_and_go_on(w):
    with w.when(f"{ex.variable(w)} > 1.5d0"):
        w.emit(f"text = 'warning {w.label()}'")
        if w.chance(0.5):
            feed(w, "1")


@form(6, without="i callee")
def return_with_success(w):
    row = f"s({w.columns.section})"
    with w.when(w.pick(f"maxval({row}) < 1.75d0", "sw2", ex.comparison(w))):
        w.emit(*["tally = tally + 1"] * w.chance(0.5), "text = 'converged'", "return")


@form(3, without="i callee try")
def iterate_to_success(w):
    row = f"s({w.columns.section})"
    with w.block("do try = 1, 2", "end do"):
        w.emit(f"{row} = wrap({row}/2)", "tally = try")
        with w.when(f"all({row} < 0.5d0)"):
            w.emit("text = 'settled'", "return")
