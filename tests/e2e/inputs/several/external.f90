subroutine outside(n, values, weights, total)
  use kinds
  implicit none
  integer, intent(in) :: n
  real(wp), intent(in) :: values(0:n, 2), weights(:)
  real(wp), intent(out) :: total
  integer :: i
  total = 0
  do i = 0, n
    total = total + weights(i + 1)*values(i,2)
  end do
end subroutine
