! RUN: %opt %s --sdf-blocks --sdf-coarsen=size=4 --emit=loops | FileCheck %s
! RUN: %opt %s --sdf-blocks --sdf-coarsen=size=4 | FileCheck %s --check-prefix=ONCE
! RUN: %same %s n=11 m=7 -- --sdf-blocks --sdf-coarsen=size=4 --schedule=none
! RUN: %opt %s --sdf-specialize='argument=m value=7' --sdf-blocks --sdf-coarsen=size=4 --emit=loops \
! RUN:   | FileCheck %s --check-prefix=WHOLE
! RUN: %same %s n=11 m=7 -- --sdf-specialize='argument=m value=7' --sdf-blocks --sdf-coarsen=size=4 --schedule=none
! RUN: %opt %s --sdf-coarsen 2>&1 | FileCheck %s --check-prefix=NONE
! RUN: not %opt %s --sdf-coarsen=size=1 2>&1 | FileCheck %s --check-prefix=SIZE

! CHECK:      map "k.1" k = 1 .. m step 4, i = 1 .. n block_size 128
! CHECK-NEXT:   map "k.1.run" k = k .. min(k + 3, m)
! The second nest has nothing in common along k.
! CHECK:      map "k.2" k = 1 .. m, i = 1 .. n block_size 128
! CHECK-NEXT:   write b
! WHOLE: map "k.1.run" k = 1 .. 7
! ONCE: math.exp
! ONCE: sdf.map "k.1.run"
! NONE: remark: sdf-coarsen did nothing: no threads of a GPU kernel repeat much work
! SIZE: error: a run's size must lie between 2 and 16777216
subroutine weigh(n, m, x, a, b)
  real(8) :: x(n), a(n, m), b(n, m)
  do k = 1, m
    do i = 1, n
      a(i,k) = a(i,k)*(exp(x(i))/sqrt(2 + x(i))) + k
    end do
  end do
  do k = 1, m
    do i = 1, n
      b(i,k) = exp(a(i,k))/sqrt(2 + b(i,k))
    end do
  end do
end subroutine
