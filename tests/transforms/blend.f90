! RUN: %opt %s --guard WET=wet --sdf-blend | FileCheck %s
! RUN: %same %s n=99 --common='--guard WET=wet' -- --sdf-blend -- --sdf-blend=most=100
! RUN: %opt %s --sdf-blend=most=0 2>&1 | FileCheck %s --check-prefix=NONE

! The cheap branch goes. The costly one, the guard and the one that may divide by 0 stay.
! CHECK:      sdf.map
! CHECK-NOT:    scf.if
! CHECK:        arith.select
! CHECK:        scf.if
! CHECK-NEXT:     math.exp
! CHECK:        scf.if %wet
! CHECK:        scf.if
! CHECK-NEXT:     arith.divsi
! NONE: remark: sdf-blend did nothing
subroutine pick(n, a)
  real(8) :: a(n), x
  logical :: wet
  do i = 1, n
    x = a(i)
    if (x > 0.5) x = x*x - 1
    if (x < 0) x = exp(x)
    wet = x > 0.1
    if (wet) x = x*3
    j = mod(i, 3)
    if (j /= 0) j = 12/j
    a(i) = x + j
  end do
end subroutine
