! RUN: %opt %s --sdf-unroll --sdf-scalarize --emit=loops | FileCheck %s --check-prefix=ARRAY
! RUN: %opt %s --sdf-unroll --sdf-scalarize=cases=3 --emit=loops | FileCheck %s
! RUN: %same %s n=37 --range=other=0:4 -- --sdf-unroll --sdf-scalarize=cases=3 -- --schedule=auto
! RUN: not %opt %s --sdf-scalarize=cases=-1 2>&1 | FileCheck %s --check-prefix=RANGE

! `other` may lie outside the array, and is tested before it is used.
! ARRAY:     transient q(3)
! CHECK:     map "i.1"
! CHECK-NOT: transient
! RANGE:     error: 'cases' must lie between 0 and 64
subroutine species(n, a, other)
  integer :: other(n), big, s
  real(8) :: a(n,3), q(3), swap(3,3)
  do i = 1, n
    q = a(i,:)
    swap = 1
    big = maxloc(q, 1)
    q(big) = q(big)/2
    if (big > 1) q(big - 1) = q(big - 1) + q(big)
    if (other(i) >= 1 .and. other(i) <= 3) swap(big, other(i)) = q(other(i))
    do s = 1, 3
      a(i,s) = q(s) + swap(s,1) - 2*swap(s,2) + 3*swap(s,3)
    end do
  end do
end subroutine
