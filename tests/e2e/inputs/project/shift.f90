subroutine shift(x)
  implicit none
  include "factor.inc"
  integer, intent(inout) :: x
  x = factor*x + OFFSET
end subroutine
