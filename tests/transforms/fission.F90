! RUN: %opt %s -DFROM=a --sdf-fission=loop=k.1 --emit=loops | FileCheck %s
! RUN: %same %s n=11 --common=-DFROM=a -- --sdf-fission
! RUN: not %opt %s -DFROM=b --sdf-fission=loop=k.1 2>&1 | FileCheck %s --check-prefix=CYCLE
! RUN: not %opt %s -DFROM=a --sdf-fission='loop=k.1 after=2' 2>&1 | FileCheck %s --check-prefix=PLACE

! CHECK:      transient x(n - 1)
! CHECK-NEXT: scan "k.1"
! CHECK-NEXT:   write x, a
! CHECK-NEXT: map "k.1.2"
! CHECK-NEXT:   write b
! CYCLE: error: cannot split loop 'k.1': 'b' is written at line 18 and read at line 16 in a later iteration
! PLACE: error: cannot split loop 'k.1': 'after' must lie between
subroutine two(n, a, b)
  real(8) :: a(n), b(n), x
  do k = 2, n
    x = a(k)*FROM(k-1)
    a(k) = x + 1
    b(k) = x - b(k)
  end do
end subroutine
