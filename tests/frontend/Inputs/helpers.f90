subroutine halve(x) bind(c, name="half" // "way")
  real(8), intent(inout) :: x
  x = x/2
end subroutine
