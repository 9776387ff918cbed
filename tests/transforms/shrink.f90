! RUN: %opt %s --sdf-fuse --sdf-shrink --emit=loops | FileCheck %s --implicit-check-not=transient
! RUN: %same %s n=13 m=7 -- --sdf-fuse --sdf-shrink -- --schedule=auto
! RUN: %opt %s --sdf-shrink 2>&1 | FileCheck %s --check-prefix=LIVE
! RUN: %opt %s --sdf-fuse --sdf-shrink=most-window=2 --emit=loops | FileCheck %s --check-prefix=WIDE

! CHECK: scan {{.*}} carry square_back2, square_back1
! LIVE: remark: sdf-shrink did nothing: every transient is live across its whole range
! WIDE: transient square(m)
subroutine smooth(n, m, a, b)
  real(8) :: a(n, m), b(n, m), square(n, m)
  do i = 1, n
    do k = 1, m
      square(i,k) = a(i,k)**2
    end do
  end do
  do i = 1, n
    do k = 2, m - 1
      b(i,k) = square(i,k-1) - 2*square(i,k) + square(i,k+1)*square(i,max(k - 1, 2))
    end do
  end do
end subroutine
