! RUN: not %opt %s --entry skewed --sdf-flip -o %t.mlir 2>&1 | FileCheck %s
! RUN: not test -e %t.mlir
! RUN: not %opt %s --entry triangle --sdf-flip 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --entry flat --sdf-flip 2>&1 | FileCheck %s --check-prefix=NONE

subroutine skewed(n, m, a)
  real(8) :: a(n, m)
  ! CHECK: flip-errors.f90:[[@LINE+1]]:3: error: cannot flip loop 'k.1': 'a' is read at line [[@LINE+3]] and written at line [[@LINE+3]] in a later iteration of 'k.1' and another of 'i.1'; keep this order
  do k = 1, m - 1
    do i = 2, n
      a(i,k) = a(i-1,k+1)
    end do
  end do
end subroutine

! RANGE: cannot flip loop 'k.1': the range of 'i.1' depends on the outer iteration
subroutine triangle(n, a)
  real(8) :: a(n, n)
  do k = 2, n
    do i = k, n
      a(i,k) = a(i,k-1)
    end do
  end do
end subroutine

! NONE: error: cannot flip: no scan stands directly around a map
subroutine flat(n, a)
  real(8) :: a(n, n)
  a = 0
end subroutine
