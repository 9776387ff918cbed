! RUN: %opt %s --sdf-defer | FileCheck %s
! RUN: %same %s n=99 -- --sdf-defer
! RUN: %opt %s --sdf-defer --sdf-defer 2>&1 | FileCheck %s --check-prefix=AGAIN

! The old value of c is read before it is overwritten; the rest waits for its branch.
! CHECK:      sdf.map
! CHECK:        sdf.read %c
! CHECK:        sdf.write %{{.*}}, %c
! CHECK:        scf.if %{{.*}} -> (i1) {
! CHECK-NEXT:     sdf.read %b
! CHECK-NEXT:     math.exp
! CHECK:        scf.if
! CHECK-NEXT:     math.sin
! AGAIN: remark: sdf-defer did nothing
subroutine lazy(n, a, b, c)
  real(8) :: a(n), b(n), c(n), x
  do i = 1, n
    x = sin(c(i))
    c(i) = 0
    if (a(i) > 0 .and. exp(b(i)) > 1) a(i) = x
  end do
end subroutine
