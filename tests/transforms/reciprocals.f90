! RUN: %opt %s --entry shared --sdf-reciprocals | FileCheck %s --implicit-check-not=arith.divf
! RUN: %same %s n=99 --range a=1:2 dt=3 --rtol 1e-15 --common='--entry shared' -- --math=fast --sdf-reciprocals
! CHECK: arith.divf %cst{{.*}}, %{{[0-9]+}}
! CHECK: arith.divf %cst{{.*}}, %dt
subroutine shared(n, dt, a, b, c)
  real(8) :: dt, a(n), b(n), c(n)
  do i = 1, n
    b(i) = b(i)/a(i)/dt
    c(i) = c(i)/a(i)/7
  end do
end subroutine

! With b = 0 the difference must be exactly 0, and each quotient that is rounded exactly 1.
! RUN: %opt %s --entry cancels --sdf-reciprocals 2>&1 | FileCheck %s --check-prefix=EXACT
! RUN: %same %s n=999 --range b=0:0 --common='--entry cancels' -- --math=fast
! EXACT: remark: sdf-reciprocals did nothing
subroutine cancels(n, a, b, c)
  real(8) :: a(n), b(n), c(n), total
  do i = 1, n
    total = a(i) + b(i)
    c(i) = int(abs(a(i)/total))
    a(i) = 1 - a(i)/total
    b(i) = b(i)/total
  end do
end subroutine
