! The schedule for grids: rings of planes on a processor, and whole nests on a GPU.
! RUN: %opt %s --entry stage --schedule=auto --emit=loops | FileCheck %s --check-prefix=RING
! RUN: %same %s n=9 m=5 l=3 --common='--entry stage' -- --schedule=auto -- --sdf-fuse --sdf-shrink --sdf-fuse
! RUN: %same %s n=2 m=1 l=2 --common='--entry stage' -- --schedule=auto
! RUN: %opt %s --entry stage --sdf-fuse --sdf-shrink=most-window=2 --emit=loops | FileCheck %s --check-prefix=WIDE
! RUN: %opt %s --entry stage --schedule=auto --target=cuda:sm_90 --emit=loops \
! RUN:   | FileCheck %s --check-prefix=GPU --implicit-check-not=transient
! RING:      map "b.{{.}}" b = 1 .. l threads 1
! RING-NEXT:   transient t(n, 4)
! RING-NEXT:   scan
! WIDE: transient t(n, m + 2)
! GPU: map "b.2" b = 1 .. l, k = 1 .. m, i = 1 .. n block_size 128
subroutine stage(n, m, l, a, c)
  real(8) :: a(n, 0:m+1, l), c(n, m, l), t(n, 0:m+1, l)
  integer :: b
  do b = 1, l
    do k = 0, m + 1
      do i = 1, n
        t(i,k,b) = exp(a(i,k,b))
      end do
    end do
  end do
  do b = 1, l
    do k = 1, m
      do i = 1, n
        c(i,k,b) = t(i,k-1,b) - 2*t(i,k,b) + t(i,k+1,b)
      end do
    end do
  end do
end subroutine

! Only the first two nests fuse as a whole, and the maps of the last leave its scan.
! RUN: %opt %s --entry nests --sdf-hoist-maps=from-scans=true --sdf-fuse=whole-nests=true --emit=loops \
! RUN:   | FileCheck %s --check-prefix=WHOLE
! RUN: %same %s n=9 m=5 l=3 --common='--entry nests' -- --sdf-hoist-maps=from-scans=true --sdf-fuse=whole-nests=true
! WHOLE:      map "k.{{[12]}}"
! WHOLE-NEXT:   map "i.{{[12]}}"
! WHOLE-NEXT:     write a, b
! WHOLE-NEXT: map "k.3"
! WHOLE-NEXT:   map "i.3"
! WHOLE-NEXT:     write c
! WHOLE-NEXT: map "j.1"
! WHOLE-NEXT:   map "i.4"
! WHOLE-NEXT:     scan "k.4"
subroutine nests(n, m, l, a, b, c, d)
  real(8) :: a(n, m), b(n, m), c(n, m), d(n, l, m)
  do k = 1, m
    do i = 1, n
      a(i,k) = 2*a(i,k)
    end do
  end do
  do k = 1, m
    do i = 1, n
      b(i,k) = b(i,k) + a(i,k)
    end do
  end do
  do k = 1, m
    do i = 1, n
      c(i,k) = b(n+1-i,k)
    end do
  end do
  do k = 2, m
    do j = 1, l
      do i = 1, n
        d(i,j,k) = d(i,j,k)*d(i,j,k-1)
      end do
    end do
  end do
end subroutine
