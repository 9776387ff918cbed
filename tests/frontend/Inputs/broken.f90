subroutine broken(x)
  implicit none
  real :: x
  x = undeclared
end subroutine
