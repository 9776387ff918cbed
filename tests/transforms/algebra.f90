! RUN: %opt %s --sdf-algebra | FileCheck %s --implicit-check-not=arith.addf
! RUN: %same %s n=13 --rtol 1e-15 -- --math=fast --sdf-algebra --schedule=none
! RUN: %opt %s --math=strict --sdf-algebra 2>&1 | FileCheck %s --check-prefix=STRICT

! CHECK: arith.constant 1.500000e+01
! CHECK-COUNT-2: arith.mulf
! CHECK-NOT: arith.mulf
! STRICT: remark: sdf-algebra did nothing: it may change bits, and math is strict
! STRICT: arith.addf
subroutine scale(n, a, b)
  real(8) :: a(n), b(n), zero
  zero = 0
  do i = 1, n
    a(i) = a(i)*3*b(i)*5 + zero*b(i)
  end do
end subroutine
