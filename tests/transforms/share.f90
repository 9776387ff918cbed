! RUN: %opt %s --sdf-share | FileCheck %s --implicit-check-not=math.log
! RUN: %same %s n=99 -- --sdf-share
! RUN: %opt %s --sdf-share --sdf-share 2>&1 | FileCheck %s --check-prefix=AGAIN

! The logarithm is computed once, and still only where its operand is positive.
! CHECK:      %[[POSITIVE:.*]] = arith.cmpf ogt
! CHECK:      scf.if %[[POSITIVE]] -> (f64) {
! CHECK-NEXT:   math.log
! AGAIN: remark: sdf-share did nothing: nothing costly is computed in several branches
subroutine rates(n, q, a, b)
  real(8) :: q(n), a(n), b(n), x
  do i = 1, n
    x = q(i)
    if (x > 0 .and. a(i) > 0.3) a(i) = log(2*x)
    if (b(i) < 0.5) then
      b(i) = b(i)*2
      if (x > 0) b(i) = b(i)*log(x*2)
    end if
  end do
end subroutine
