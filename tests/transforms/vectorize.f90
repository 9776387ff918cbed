! RUN: %opt %s --sdf-vectorize=width=4 --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=5 -- --sdf-vectorize=width=2 -- --sdf-vectorize=width=16 -- --sdf-vectorize=loop=k.1
! RUN: not %opt %s --sdf-vectorize=loop=i.2 2>&1 | FileCheck %s --check-prefix=SCAN
! RUN: not %opt %s --sdf-vectorize=loop=i.1 --sdf-vectorize=loop=k.1 2>&1 | FileCheck %s --check-prefix=NEST
! RUN: not %opt %s --sdf-vectorize=width=3 2>&1 | FileCheck %s --check-prefix=WIDTH

! The first dimension is preferred, and the second taken where the first is sequential.
! CHECK:      map "k.1" k = 1 .. m{{$}}
! CHECK-NEXT:   map "i.1" i = 1 .. n vector 4
! CHECK:      map "k.2" k = 1 .. m vector 4
! SCAN: error: cannot vectorize loop 'i.2': 'a' is written at line 23 and read at line 23 in a later iteration
! NEST: error: cannot vectorize loop 'k.1': another map of its nest is vectorised
! WIDTH: error: a vector's width must be
subroutine sweep(n, m, a)
  real(8) :: a(n, m)
  do k = 1, m
    do i = 1, n
      a(i,k) = a(i,k)*2
    end do
  end do
  do k = 1, m
    do i = 2, n
      a(i,k) = a(i,k) + a(i-1,k)
    end do
  end do
end subroutine
