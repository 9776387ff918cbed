! The columns are independent, unless STALE or NEIGHBOUR is defined.
subroutine vouched(n, m, a, total)
  implicit none
  integer, intent(in) :: n, m
  real(8), intent(inout) :: a(n,m)
  real(8), intent(out) :: total
  real(8) :: rate
  integer :: i, k
  rate = 0
  total = 0
  do k = 1, m
    do i = 1, n
#ifdef STALE
      if (a(i,k)*a(i,k) > 0.6d0) rate = a(i,k)/k
#else
      if (a(i,k)*a(i,k) > 0.01d0) rate = a(i,k)/k
#endif
      if (a(i,k) > 0.5d0) a(i,k) = a(i,k) - rate
#ifdef NEIGHBOUR
      a(i,k) = a(i,k) + a(max(i - 1, 1),k)
#endif
      total = total + a(i,k)
    end do
  end do
end subroutine
