! RUN: not %opt %s --entry mirror --sdf-fuse=loop=k.1 2>&1 | FileCheck %s --check-prefix=MIRROR
! RUN: not %opt %s --entry ahead --sdf-fuse='loop=k.1 most-shift=0' 2>&1 | FileCheck %s --check-prefix=SHIFT
! RUN: %opt %s --entry ahead --sdf-fuse --emit=loops 2>&1 | FileCheck %s --check-prefix=SERIAL
! RUN: not %opt %s --entry total --sdf-fuse=loop=k.1 2>&1 | FileCheck %s --check-prefix=TOTAL
! RUN: not %opt %s --entry between --sdf-fuse=loop=k.1 2>&1 | FileCheck %s --check-prefix=BETWEEN
! RUN: not %opt %s --entry between --sdf-fuse=loop=k.2 2>&1 | FileCheck %s --check-prefix=LAST

! MIRROR: error: cannot fuse loop 'k.1': 't' is written at line [[@LINE+4]] and read at line [[@LINE+7]] in 'k.2', further ahead than the shift allows
subroutine mirror(n, t, u)
  real(8) :: t(n), u(n)
  do k = 1, n
    t(k) = 1
  end do
  do k = 1, n
    u(k) = t(n + 1 - k)
  end do
end subroutine

! SHIFT: error: cannot fuse loop 'k.1': 't' is written
! SERIAL: remark: cannot fuse loop 'k.1': together with 'k.2' it would be sequential
! SERIAL: map "k.1"
! SERIAL: map "k.2"
subroutine ahead(n, t, u)
  real(8) :: t(n + 1), u(n)
  do k = 1, n
    t(k) = 1
  end do
  do k = 1, n
    u(k) = t(k + 1)
  end do
end subroutine

! TOTAL: error: cannot fuse loop 'k.1': 'k.2' needs a value that it has only at its end
subroutine total(n, t)
  real(8) :: t(n), s
  s = 0
  do k = 1, n
    s = s + t(k)
  end do
  do k = 1, n
    t(k) = t(k)/s
  end do
end subroutine

! BETWEEN: error: cannot fuse loop 'k.1': what stands between it and 'k.2' cannot move: 't' is
! LAST: error: cannot fuse loop 'k.2': no loop over the same range follows it
subroutine between(n, t)
  real(8) :: t(n)
  do k = 1, n
    t(k) = t(k)*2
  end do
  t(1) = t(n)
  do k = 1, n
    t(k) = t(k) + 1
  end do
end subroutine
