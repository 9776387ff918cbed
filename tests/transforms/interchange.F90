! RUN: %opt %s -DBACK=1 --sdf-interchange=loop=k.1 --emit=loops | FileCheck %s
! RUN: %same %s n=9 m=6 --common=-DBACK=1 -- --sdf-interchange=loop=k.1
! RUN: not %opt %s -DBACK=-1 --sdf-interchange=loop=k.1 2>&1 | FileCheck %s --check-prefix=REVERSED
! RUN: not %opt %s -DBACK=1 --sdf-interchange=loop=i.1 2>&1 | FileCheck %s --check-prefix=INNERMOST
! RUN: not %opt %s -DBACK=1 --sdf-interchange 2>&1 | FileCheck %s --check-prefix=LABEL

! The diagonal dependence is kept, and is now carried by the other loop.
! CHECK:      map "k.1.before" k = 2 .. m
! CHECK-NEXT:   write value, b
! CHECK-NEXT: scan "i.1" i = 2 .. n - 1
! CHECK-NEXT:   map "k.1" k = 2 .. m
! CHECK-NEXT:     write a
! REVERSED: error: cannot interchange loop 'k.1': 'a' is written at line 23 and read at line 23
! INNERMOST: error: cannot interchange loop 'i.1': no loop stands directly inside it
! LABEL: error: sdf-interchange needs the outer loop's label
subroutine wave(n, m, a, b)
  integer :: n, m
  real(8) :: a(n, m), b(m)

  do k = 2, m
    b(k) = b(k)*2
    do i = 2, n - 1
      a(i,k) = a(i-(BACK),k-1) + b(k)
    end do
  end do
end subroutine
