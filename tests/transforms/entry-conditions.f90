! The checks of the arguments depend on these costly conditions, which so must gain no branches.
! RUN: %same %s n=9 -- --schedule=auto
! RUN: %same %s n=9 --rtol 1e-14 -- --math=fast
subroutine costly(n, x, y, a, b)
  real(8) :: x, y, a(n), b(n)
  do i = 1, n
    if (abs(x)**0.3d0 > 0.12d0) a(i) = 1
    if ((abs(y)**x*exp(x))**0.3d0 > 0.12d0) b(i) = 2
  end do
end subroutine
