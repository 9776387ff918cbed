! RUN: %opt %s -DSHIFT=0 --sdf-hoist-maps --emit=loops | FileCheck %s
! RUN: %same %s n=9 m=6 --common=-DSHIFT=0 -- --sdf-hoist-maps
! RUN: %opt %s -DSHIFT=1 --sdf-hoist-maps --emit=loops 2>&1 | FileCheck %s --check-prefix=KEPT
! RUN: %same %s n=9 m=6 --common=-DSHIFT=1 -- --schedule=auto

! CHECK:      map "i.1"
! CHECK-NEXT:   map "k.1"
! CHECK:      map "i.2"
! CHECK-NEXT:   scan "k.2"
! KEPT:      remark: cannot hoist loop 'i.2': 'a' is written
! KEPT:      scan "k.2"
! KEPT-NEXT:   map "i.2"
subroutine column(n, m, a)
  real(8) :: a(n + 1, m)
  do k = 1, m
    do i = 1, n
      a(i,k) = a(i,k)*2
    end do
  end do
  do k = 2, m
    do i = 1, n
      a(i,k) = a(i,k) + a(i+SHIFT,k-1)
    end do
  end do
end subroutine
