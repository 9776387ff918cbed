! Fast math rewrites nothing across parentheses, so these give gfortran's bits.
! RUN: %same %s n=99 dt=3 --range a=0.1:1 --common='--entry factors' -- --math=fast
subroutine factors(n, dt, a, b, c, d)
  real(8) :: dt, a(n), b(n), c(n), d(n)
  a = ((a*1d306)*2d0)*(b*1d-10)*1000d0
  do i = 1, n
    b(i) = (b(i)*3)*0.7d0
    c(i) = (c(i)*d(i)) + 0.3d0
    d(i) = d(i)/(dt/c(i))
  end do
end subroutine

! RUN: %opt %s --entry sums --sdf-reduce 2>&1 | FileCheck %s --check-prefix=SUM
! RUN: %same %s n=999 --common='--entry sums' -- --math=fast --schedule=grid
! SUM: sdf-reduce did nothing
subroutine sums(n, a, b, s)
  real(8) :: a(n), b(n), s
  do i = 1, n
    s = (s + a(i)) - b(i)
  end do
end subroutine

! RUN: %opt %s --entry powers --sdf-powers | FileCheck %s --check-prefix=POWERS
! POWERS-COUNT-2: math.exp2
subroutine powers(x, y, z)
  real(8) :: x(9), y(9), z(9)
  z = (z*x**0.3d0)*y**0.6d0
end subroutine
