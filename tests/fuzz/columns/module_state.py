"""Module variables, and the initialiser, setters and host statements that give them values."""

# Ways to write elements 2 and 3 of an array, which a search for writes may overlook.
SETTERS = (
    ["integer :: which(2)", "which = [2, 3]", "knobs(which) = x"],
    ["knobs([3, 2]) = [x, -x]"],
    ["knobs(2:3) = x"],
    ["where (knobs > 0) knobs = x", "knobs(2) = x"],
    ["integer :: l", "forall (l = 2:3) knobs(l) = x"],
    ["associate (part => knobs(2:))", "part = x", "end associate"],
    ["call mix(3, knobs, [x, x, x])"],
    ["real(wp) :: y", "y = x", "call swap(knobs(2), y)"],
    ["integer :: which(3)", "which = [3, 1, 2]", "where (which > 1) knobs(which) = x"],
)


class ModuleState:
    """Adds its variables to the writer's operands."""

    def __init__(self, w, host):
        self.w, self.host = w, host
        self.declarations, self.setup, self.flags = [], [], []
        self.refusal = None

    def draw(self):
        w = self.w
        if w.chance(0.5):
            self.add("real(wp), private :: fixed = 0.75d0", "fixed")
        if w.chance(0.25):
            self.add("real(wp), protected :: sealed(2) = [0.5d0, -1d0]", "sealed(2)")
        # Only the host owns public variables that the initialiser does not set.
        host_owns = w.chance(0.55)
        if w.chance(0.7):
            self.draw_initialised()
        if host_owns:
            self.flags.append("--module-state=host")
            self.draw_host_values()
        if w.chance(0.25) or not w.constants:
            self.draw_setter(w.pick("private", "private", "protected" if host_owns else "private"))

    def add(self, declaration, operand):
        self.declarations.append(declaration)
        self.w.constants.append(operand)

    def draw_initialised(self):
        w = self.w
        self.flags.append("--init=setup")
        self.host.setup = "dt, mode"
        head, body = ["real(wp), intent(in) :: x", "integer, intent(in) :: choice"], []
        default = w.pick("", " = 2")
        self.add(f"real(wp), {w.pick('private', 'public', 'protected')} :: gain{default}", "gain")
        body.append("if (choice > 1) gain = x" if default else "gain = wrap(x + choice)")
        if w.chance(0.5):
            size, extent = w.pick(("", "3"), (", allocatable", ":"))
            self.add(f"real(wp), private{size} :: curve({extent})", "curve(mode)")
            head.append("integer :: l")
            body += ["allocate (curve(3))"] * bool(size)
            body += ["do l = 1, 3", "curve(l) = wrap(gain*l + x)", "end do"]
        if w.chance(0.3):
            self.add("logical, private :: enabled = .false.", "merge(1d0, -0.5d0, enabled)")
            body.append("enabled = choice /= 2")
        if w.chance(0.3):
            self.declarations += ["type options", "real(wp) :: scale = 1.5d0, offset", "end type"]
            self.add("type(options), private :: config", "wrap(config%scale + config%offset)")
            body += w.pick(
                ["config = options(offset=x)"], ["config%scale = 2", "config%offset = x"]
            )
        self.setup = ["subroutine setup(x, choice)", *head, *body, "end subroutine"]

    def draw_host_values(self):
        """The host changes them after the initialiser, and between calls."""
        w, host = self.w, self.host
        self.add(f"real(wp) :: tune{w.pick(' = 1', ' = 1', '')}", "tune")
        host.uses.append("tune")
        host.before.append("tune = dt + 1")
        if w.chance(0.4):
            self.add("integer :: scheme = 1", "weight(scheme)")
            host.uses.append("scheme")
            host.before.append("if (n /= 21) scheme = mode")
        if w.chance(0.4):
            self.add("real(wp) :: factors(0:2) = 0.5d0", "factors(mode - 1)")
            host.uses.append("factors")
            host.before.append("factors(mod(n, 3)) = dt")
        if w.chance(0.3):
            self.add("logical :: doubled = .false.", "merge(2d0, 1d0, doubled)")
            host.uses.append("doubled")
            host.before.append("doubled = .not. doubled")
        if any("public :: gain" in line for line in self.declarations):
            host.uses.append("gain")
            host.before.append("if (n == 9) gain = 1 - gain")

    def draw_setter(self, access):
        """The library cannot see a private variable that the host has changed, and may say so."""
        w = self.w
        self.add(f"real(wp), {access} :: knobs(3) = 1", "knobs(2)")
        self.refusal = "'knobs'" if access == "private" else None
        self.setup += ["subroutine set_knobs(x)", "real(wp), intent(in) :: x"]
        self.setup += [*w.pick(*SETTERS, *SETTERS[:2]), "end subroutine"]
        self.host.uses.append("set_knobs")
        self.host.before.append("call set_knobs(dt)")
