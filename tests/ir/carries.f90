! Scalars that look carried from column to column, each beside one that is.
! RUN: %opt %s --emit=loops | FileCheck %s --check-prefixes=CHECK,STRICT
! RUN: %opt %s --sdf-normalize --math=fast --emit=loops | FileCheck %s --check-prefixes=CHECK,FAST
! RUN: %same %s n=13 m=4 mode=1 local=true -- --schedule=reference -- --schedule=auto
! RUN: %same %s n=13 m=4 mode=2 local=false --rtol 1e-14 -- --schedule=auto --math=fast
subroutine columns(n, m, mode, local, s0, a, p, q, top, b)
  integer, intent(in) :: n, m, mode, top(n)
  logical, intent(in) :: local, p(n), q(n)
  real(8), intent(in) :: s0, a(n, m)
  real(8) :: b(n, m), w, s, depth, best, above
  integer :: i, k, lid, hit, count, kbest

  ! No branch sets w for other modes, and then it is undefined.
  ! CHECK:      scan "k.1"
  ! CHECK-NEXT:   map "i.1"
  do k = 2, m
    do i = 1, n
      if (mode == 1) then
        w = a(i,k)
      else if (mode == 2) then
        w = 2*a(i,k)
      end if
      b(i,k) = b(i,k-1) + w
    end do
  end do

  ! Either every column sets s, or none does.
  ! CHECK:      scan "k.2" k = 2 .. m{{$}}
  ! CHECK-NEXT:   map "i.2"
  s = s0
  do k = 2, m
    do i = 1, n
      if (local) s = 3*a(i,k)
      b(i,k) = b(i,k) + b(i,k-1)*s
    end do
  end do
  ! CHECK: scan "i.3" {{.*}} carry s
  s = s0
  do i = 1, n
    if (local .and. p(i)) s = 3*a(i,1)
    b(i,1) = b(i,1) + s
  end do

  ! The tests cover every number, but not a NaN.
  ! STRICT: scan "i.4" {{.*}} carry w
  ! FAST:   map "i.4"
  w = 0
  do i = 1, n
    if (a(i,1) < 0) then
      w = 1
    else if (a(i,1) >= 0 .and. a(i,1) < 0.5d0) then
      w = sqrt(a(i,1))
    else if (0.25d0 <= a(i,1)) then
      w = exp(a(i,1))
    end if
    b(i,2) = b(i,2) + w
  end do
  ! CHECK: scan "i.5" {{.*}} carry w
  w = 0
  do i = 1, n
    if (a(i,2) < 0) then
      w = 1
    else if (a(i,2) >= 0.5d0) then
      w = sqrt(a(i,2))
    end if
    b(i,2) = b(i,2) + w
  end do

  ! The comparison counts only where lid has been set.
  ! CHECK: map "i.6"
  lid = 0
  do i = 1, n
    if (p(i) .and. q(i)) then
      lid = top(i)
    else if (p(i) .neqv. q(i)) then
      lid = 2
    end if
    if ((p(i) .or. q(i)) .and. 2 <= lid) b(i,3) = -b(i,3)
  end do
  ! CHECK: scan "i.7" {{.*}} carry lid
  lid = 0
  do i = 1, n
    if (p(i)) lid = top(i)
    if (p(i) .or. 2 <= lid) b(i,3) = b(i,3) + 1
  end do

  ! Another variable records whether this column has set the value.
  ! CHECK: map "i.8"
  do i = 1, n
    hit = 0
    count = 0
    best = 0
    do k = 1, m
      if (hit == 0 .and. a(i,k) > 0.5d0) then
        hit = k
        depth = a(i,k)
      end if
      if (a(i,k) < 0) then
        count = count + 1
        w = a(i,k)
      end if
      if (a(i,k) > best) then
        best = a(i,k)
        kbest = k
      end if
    end do
    if (hit /= 0) b(i,4) = b(i,4) + depth
    if (count > 0) b(i,4) = b(i,4) + w
    if (best > 0) b(i,4) = b(i,4) + kbest
  end do
  ! CHECK: scan "i.9" {{.*}} carry depth
  depth = 0
  do i = 1, n
    hit = 0
    do k = 1, m
      if (a(i,k) > 0) hit = k
      if (a(i,k) > 0.7d0) depth = a(i,k)
    end do
    if (hit /= 0) b(i,4) = b(i,4) + depth
  end do

  ! The first level does not read the value, and the last one sets another.
  ! CHECK: map "i.10"
  do i = 1, n
    do k = 1, m
      if (k > 1) b(i,k) = b(i,k) + above
      above = a(i,k)
      if (k == m) s = b(i,k)
    end do
    if (m >= 2) b(i,1) = b(i,1) + s
  end do
  ! CHECK: scan "i.11" {{.*}} carry above
  above = 0
  do i = 1, n
    do k = 1, m
      if (k > 1) b(i,k) = b(i,k) + above
      if (k > 2) above = a(i,k)
    end do
  end do
end subroutine
