! RUN: %opt %s --sdf-thread=grain=2 --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=9 --threads 8 -- --sdf-thread=grain=1 -- --sdf-thread='loop=i.1 grain=1'
! RUN: not %opt %s --sdf-thread=loop=k.2 2>&1 | FileCheck %s --check-prefix=SCAN

! CHECK:      map "k.1" k = 1 .. m threads 2
! CHECK-NEXT:   map "i.1" i = 1 .. n{{$}}
! CHECK:      scan "k.2" k = 1 .. m carry x
! SCAN: error: cannot thread loop 'k.2': 'x' is carried from one iteration to the next
subroutine sweep(n, m, a)
  real(8) :: a(n, m), x
  do k = 1, m
    do i = 1, n
      a(i,k) = a(i,k)*2
    end do
  end do
  ! Set before the loop, and only sometimes inside it.
  x = 5
  do k = 1, m
    if (a(1,k) > 0) x = a(1,k)
    a(2,k) = x
  end do
end subroutine
