! A consumer that reads ahead lags by one iteration.
! RUN: %opt %s --entry ahead --sdf-fuse=loop=k.1 --emit=loops | FileCheck %s --check-prefix=AHEAD
! RUN: %same %s n=11 --common='--entry ahead' -- --sdf-fuse=loop=k.1
! RUN: %same %s n=1 --common='--entry ahead' -- --sdf-fuse=loop=k.1
! AHEAD: scan "k.2" k = 1 .. n + 1
! AHEAD-NOT: "k.
subroutine ahead(n, t, u)
  real(8) :: t(n), u(n)
  do k = 1, n
    t(k) = t(k)*2
  end do
  do k = 1, n
    u(k) = t(min(k + 1, n)) - t(k)
  end do
end subroutine

! A conditional write at an offset, with the ranges apart at both ends, and carried values.
! RUN: %opt %s --entry offset --sdf-fuse=loop=k.1 --emit=loops | FileCheck %s --check-prefix=OFFSET
! RUN: %same %s n=17 --common='--entry offset' -- --sdf-fuse=loop=k.1
! OFFSET: scan "k.{{.}}" k = n + 1 .. 1 step -1 carry x, y
! OFFSET-NOT: "k.
subroutine offset(n, t, u, s)
  real(8) :: t(0:n+1), u(n), s, x, y
  x = 0
  y = 1
  do k = n + 1, 2, -1
    x = x + u(k-1)
    if (x > 0) t(k-1) = x
  end do
  do k = n, 1, -1
    y = y*t(k) + t(k+1)
    u(k) = y
  end do
  s = x + y
end subroutine

! A producer over 1..n and a consumer over 1..n-1 stay parallel, and the last element is left alone.
! RUN: %opt %s --entry unequal --sdf-fuse --emit=loops | FileCheck %s --check-prefix=UNEQUAL
! RUN: %same %s n=17 --common='--entry unequal' -- --sdf-fuse
! UNEQUAL: map "k.{{.}}" k = 1 .. n
! UNEQUAL-NOT: "k.
subroutine unequal(n, t, u)
  real(8) :: t(n), u(n)
  do k = 1, n
    t(k) = t(k)*2
  end do
  do k = 1, n - 1
    u(k) = t(k)
  end do
end subroutine
