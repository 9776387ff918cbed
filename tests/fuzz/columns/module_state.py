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
        self.remembers = False  # the initialiser may leave what its last run has set
        self.prologue = []  # the entry's first statements

    def draw(self, host_owns):
        """Only the host owns public variables that the initialiser does not set."""
        w = self.w
        if w.chance(0.5):
            self.add("real(wp), private :: fixed = 0.75d0", "fixed")
        if w.chance(0.25):
            self.add("real(wp), protected :: sealed(2) = [0.5d0, -1d0]", "sealed(2)")
        if w.chance(0.7):
            self.draw_initialised()
            if w.chance(0.4):
                self.draw_second_initialiser(host_owns)
        if host_owns:
            # With one initialiser, the library is the default owner.
            if len(self.host.setups) == 1 or w.chance(0.5):
                self.flags.append("--module-state=host")
            self.draw_host_values()
        if w.chance(0.25) or not w.constants:
            self.draw_setter(w.pick("private", "private", "protected" if host_owns else "private"))
            self.refusal = None if host_owns else "'knobs'"
        # A library that owns the variables starts each set-up from their initial values.
        self.host.repeats_setups = (host_owns or not self.remembers) and w.chance(0.6)

    def add(self, declaration, operand):
        self.declarations.append(declaration)
        self.w.constants.append(operand)

    def draw_initialised(self):
        w = self.w
        self.flags.append("--init=setup")
        self.host.setups["setup"] = "dt, mode"
        head, body = ["real(wp), intent(in) :: x", "integer, intent(in) :: choice"], []
        default = w.pick("", " = 2")
        self.remembers = bool(default)
        self.add(f"real(wp), {w.pick('private', 'public', 'protected')} :: gain{default}", "gain")
        body.append("if (choice > 1) gain = x" if default else "gain = wrap(x + choice)")
        if w.chance(0.5):
            size, extent = w.pick(("", "3"), (", allocatable", ":"))
            self.add(f"real(wp), private{size} :: curve({extent})", "curve(mode)")
            head.append("integer :: l")
            body += ["if (.not. allocated(curve)) allocate (curve(3))"] * bool(size)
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

    def draw_second_initialiser(self, host_owns):
        """It builds a table on the first one's result. Only the host can run its namelist."""
        w = self.w
        self.flags.append("--init=tabulate")
        self.host.setups["tabulate"] = "mode"
        first = w.pick(-2, 0, 1)
        self.add(f"real(wp), private :: lookup({first}:40, 2)", "lookup(mode + 30, 2)")
        head = ["integer, intent(in) :: choice", "integer :: l", "real(wp) :: shift"]
        body = ["shift = choice"]
        if host_owns and w.chance(0.5):
            head += ["character(30) :: line", "namelist /group/ shift"]
            body = ["write (line, '(a,i0,a)') '&group shift=', choice, ' /'", "read (line, group)"]
        body += [f"do l = {first}, 40", "lookup(l, :) = wrap(gain + l*0.25d0 + shift)", "end do"]
        self.setup += ["subroutine tabulate(choice)", *head, *body, "end subroutine"]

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
        if w.chance(0.3):
            self.add(f"integer, {w.pick('private', 'public')} :: visits = 0", "weight(visits + 1)")
            self.prologue.append("visits = mod(visits + mode, 3)")
        if w.chance(0.3):
            self.add("real(wp), allocatable :: given(:)", "given(mode + 3)")
            host.uses.append("given")
            host.before.append("if (allocated(given)) deallocate (given)")
            host.before.append("allocate (given(mod(n, 4):6), source=dt - mod(n, 2))")
        if w.chance(0.3):
            self.declarations.append("logical(1) :: halved = .false.")
            self.add("real(wp), private :: share", "share")
            host.uses.append("halved")
            host.before.append("halved = mod(n, 2) == 0")
            self.prologue += ["share = 1", "if (halved) share = 0.5d0"]
        if any("public :: gain" in line for line in self.declarations):
            host.uses.append("gain")
            host.before.append("if (n == 9) gain = 1 - gain")

    def draw_setter(self, access):
        """A library that owns a private variable cannot see the host change it, and may say so."""
        w = self.w
        self.add(f"real(wp), {access} :: knobs(3) = 1", "knobs(2)")
        self.setup += ["subroutine set_knobs(x)", "real(wp), intent(in) :: x"]
        self.setup += [*w.pick(*SETTERS, *SETTERS[:2]), "end subroutine"]
        self.host.uses.append("set_knobs")
        self.host.before.append("call set_knobs(dt)")
