! RUN: %opt %s --sdf-algebra | FileCheck %s --implicit-check-not=arith.maxnumf
! RUN: %same %s n=99 -- --math=fast --sdf-algebra --schedule=none

! Only the maximum of a and b stays, since neither is tested by itself.
! CHECK: arith.maxnumf
! CHECK: arith.ori
subroutine any_present(n, a, b, c)
  real(8) :: a(n), b(n), c(n)
  do i = 1, n
    if (max(a(i), b(i), c(i)) > 0.5d0) a(i) = 2
    if (c(i) > 0.5d0) b(i) = 3
  end do
end subroutine
