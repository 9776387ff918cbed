! A sum that reaches a rounding keeps its order, and the other sums of its loop are still split.
! RUN: %opt %s --sdf-reduce | FileCheck %s --implicit-check-not=count_parts
! RUN: %same %s n=5000 --range a=0.1:0.1 --range b=1:1 -- --math=fast --schedule=grid
! CHECK: sdf.transient "mass_parts
subroutine totals(n, a, b, rows, mass)
  real(8) :: a(n), b(n), rows, mass, count
  count = 0
  mass = 0
  do i = 1, n
    count = count + a(i)
    mass = mass + b(i)
  end do
  rows = mod(count, 1d0)
end subroutine
