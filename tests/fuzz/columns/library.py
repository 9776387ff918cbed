"""The procedures and constants that any kernel may use. A module gets only those that it does."""

from .words import words_in

# Adding and subtracting a large number rounds to a multiple of 1/16, and then of 16. ANINT would do
# the same, but fast math leaves all that reaches it as it is, and so would not be tested.
WRAP_EXACT = """\
y = (x + 1.5d0*2d0**48) - 1.5d0*2d0**48
y = y - ((y + 1.5d0*2d0**56) - 1.5d0*2d0**56)"""
WRAP_ROUNDED = "y = x/(1 + abs(x)/4)"

CONSTANTS = {
    "weight": "real(wp), parameter :: weight(3) = [0.5d0, -0.25d0, 1.5d0]",
    "table": "real(wp), parameter :: table(7) = [1.5d0, -2d0, 0.25d0, 3d0, -0.5d0, 2d0, -1.25d0]",
}

# A procedure comes before those that it calls.
PROCEDURES = {
    "sweep": """
        subroutine sweep(first, last, rows, depth, sets, x)
          integer, intent(in) :: first, last, rows, depth, sets
          real(wp), intent(inout) :: x(rows,depth,sets)
          integer :: i, k, j
          do j = 1, sets
            do k = 1, depth
              do i = first, last
                x(i,k,j) = wrap(x(i,k,j) - x(i,max(k-1,1),j)/2 + j)
              end do
            end do
          end do
        end subroutine""",
    "mix": """
        subroutine mix(length, x, y)
          integer, intent(in) :: length
          real(wp), intent(inout) :: x(length)
          real(wp), intent(in) :: y(length)
          integer :: l
          do l = 1, length
            x(l) = wrap(2*x(l) + y(l))
          end do
        end subroutine""",
    "shift": """
        subroutine shift(length, x)
          integer, intent(in) :: length
          real(wp), intent(inout) :: x(0:length-1)
          integer :: l
          do l = 1, length - 1
            x(l) = wrap(x(l) + x(l-1))
          end do
        end subroutine""",
    "blend": """
        subroutine blend(x, y, z)
          real(wp), intent(inout) :: x(:)
          real(wp), intent(in) :: y(0:)
          real(wp), intent(in), optional :: z(:)
          integer :: l
          do l = 1, size(x)
            x(l) = wrap(x(l) - y(l-1))
          end do
          if (present(z)) x = max(x, z)
        end subroutine""",
    "smoothed": """
        pure function smoothed(x) result(y)
          real(wp), intent(in) :: x(:)
          real(wp) :: y(size(x))
          integer :: l
          do l = 1, size(x)
            y(l) = wrap(x(l) + x(max(l-1,1)))
          end do
        end function""",
    "weighed": """
        pure function weighed(x) result(y)
          real(wp), intent(in) :: x(:)
          real(wp) :: y
          y = wrap(sum(x) + count(x > 0))
        end function""",
    "swap": """
        elemental subroutine swap(x, y)
          real(wp), intent(inout) :: x, y
          real(wp) :: old
          old = x
          if (x < y) x = y
          y = wrap(old - y)
        end subroutine""",
    "damp": """
        elemental function damp(x, y) result(z)
          real(wp), intent(in) :: x, y
          real(wp) :: z
          z = x
          if (y > 0.25d0) z = wrap(x*y - 1)
        end function""",
    "quotient": """
        pure function quotient(x, y) result(z)
          real(wp), intent(in) :: x, y
          real(wp) :: z
          z = x/y
        end function""",
    "row_of": """
        pure function row_of(x) result(row)
          real(wp), intent(in) :: x
          integer :: row
          row = floor(x)
        end function""",
    "inspect": """
        subroutine inspect(x, most, message, error)
          real(wp), intent(in) :: x, most
          character(*), intent(inout) :: message
          integer, intent(inout) :: error
          if (x > most) then
            message = 'too large'
            error = 3
            return
          end if
        end subroutine""",
    "give_up": """
        subroutine give_up(message)
          character(*), intent(in) :: message
          error stop message
        end subroutine""",
    "wrap": """
        elemental function wrap(x) result(y)
          real(wp), intent(in) :: x
          real(wp) :: y
          {wrap}
        end function""",
}


def constants_for(lines):
    words = words_in(lines)
    return [line for name, line in CONSTANTS.items() if name in words]


def procedures_for(lines, is_exact):
    found = []
    for name, text in PROCEDURES.items():
        if name in words_in(lines + found):
            text = text.format(wrap=WRAP_EXACT if is_exact else WRAP_ROUNDED)
            found += [line.strip() for line in text.strip().splitlines()]
    return found
