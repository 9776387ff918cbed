! RUN: %opt %s --sdf-peel | FileCheck %s
! RUN: %same %s n=13 m=4 -- --sdf-peel
! RUN: %same %s n=13 m=0 -- --sdf-peel
! RUN: not %opt %s --sdf-peel=loop=k.2 2>&1 | FileCheck %s --check-prefix=LATE

! CHECK:     sdf.scan "k.1"
! CHECK-NOT:   arith.select
! CHECK:     sdf.scan "k.2"
! CHECK:       arith.select
! LATE: error: cannot peel loop 'k.2': its first iteration initialises no carried value
subroutine total(n, m, a, s)
  integer :: n, m
  real(8) :: a(n, m), s(n), x
  do i = 1, n
    x = 7
    do k = 1, m
      if (k == 1) x = 0
      x = x + a(i,k)
    end do
    do k = 1, m
      if (k == 2) x = 1
      x = x*a(i,k)
    end do
    s(i) = x
  end do
end subroutine
