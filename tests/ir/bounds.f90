! RUN: %opt %s --entry=edges | FileCheck %s --check-prefix=EDGES
! RUN: %opt %s --entry=stops | FileCheck %s --check-prefix=STOPS
! RUN: %opt %s --entry=declared | FileCheck %s --check-prefix=DECLARED --implicit-check-not=sdf.expect --implicit-check-not=sdf.fail

! DEFINE: %{edges} = %same %s --common=--entry=edges n=9 m=4 --shape a=9x4 --shape b=9x4 --shape c=1 --shape d=9x3 --shape e=9
! DEFINE: %{refused} = --left=--schedule=none -- --schedule=auto
! RUN: %{edges} size=9 extra=0 -- --schedule=auto
! RUN: not %{edges} size=9 extra=0 --shape b=9x3 %{refused} 2>&1 | FileCheck %s --check-prefix=B
! RUN: not %{edges} size=9 extra=1 %{refused} 2>&1 | FileCheck %s --check-prefix=C
! RUN: not %{edges} size=9 extra=0 --shape d=9x2 %{refused} 2>&1 | FileCheck %s --check-prefix=D
! RUN: not %{edges} size=9 extra=0 --shape e=8 %{refused} 2>&1 | FileCheck %s --check-prefix=E
! RUN: not %{edges} size=8 extra=0 %{refused} 2>&1 | FileCheck %s --check-prefix=LOCAL

! An access that certainly runs is checked: on both sides of a branch, under a condition on scalars
! or indices, and in the first iteration of a loop with an EXIT. One under a mask is not.
! EDGES-NOT: sdf.expect %masked
! EDGES: sdf.expect %a
! EDGES-NOT: sdf.expect %masked
! B: 'b' has extent 3 in dimension 2, but this call would access 1..4
! C: 'c' has extent 1 in dimension 1, but this call would access 1..9
! D: 'd' has extent 2 in dimension 2, but this call would access 3..3
! E: 'e' has extent 8 in dimension 1, but this call would access 1..9
! LOCAL: a subscript leave the bounds of a local array
subroutine edges(n, m, size, extra, a, b, c, d, e, masked)
  integer, intent(in) :: n, m, size, extra
  real(8) :: a(:,:), b(:,:), c(:), d(:,:), e(:), masked(:), work(size)
  do k = 1, m
    do i = 1, n
      work(i) = a(i,k)
      a(i,k) = a(i,k) + work(1)
      if (k > 1) a(i,k) = a(i,k-1) + d(i,k-1)
      if (i < n .and. work(i) > 0) a(i,k) = a(i+1,k)
      if (work(i) < 0) then
        b(i,k) = 1
      else
        b(i,k) = a(i,k)
      end if
      if (extra > 0) c(i) = 0
      if (work(i) > 1) masked(i) = 0
    end do
  end do
  do i = 1, n
    do k = 1, 5000
      e(i) = e(i) + a(i,k)
      if (a(i,k) > 0 .or. k == m) exit
    end do
  end do
end subroutine

! DEFINE: %{stops} = not %same %s --common=--entry=stops --shape a=9 --shape b=9 --shape c=2 --shape d=2 limit=3
! RUN: %{stops} n=10 m=1 %{refused} 2>&1 | FileCheck %s --check-prefix=SCALAR
! RUN: %{stops} n=9 m=5 %{refused} 2>&1 | FileCheck %s --check-prefix=INDEX
! RUN: %{stops} n=9 m=2 %{refused} 2>&1 | FileCheck %s --check-prefix=DATA

! The source's own test comes first. Iterations do not wait for each other, so a STOP on data in a
! loop does not keep 'b' in range.
! SCALAR: too many columns
! INDEX: too many levels
! DATA: over the limit
! STOPS: sdf.expect %b
! STOPS-NOT: sdf.expect %d
subroutine stops(n, m, limit, a, b, c, d)
  integer, intent(in) :: n, m, limit(1)
  real(8) :: a(:), b(:), c(:), d(:)
  if (n > size(a)) error stop 'too many columns'
  do i = 1, n
    if (a(i) > 1) error stop 'too large'
    b(i) = a(i)
  end do
  do k = 1, m
    if (k > size(c)) error stop 'too many levels'
    c(k) = 0
  end do
  if (n > limit(1)) error stop 'over the limit'
  d(1:n) = 0
end subroutine

! The declared extents leave nothing to check.
! DECLARED: sdf.shape
subroutine declared(n, m, a, b)
  real(8) :: a(0:n+1,m), b(n,m), work(n)
  do k = 2, m
    work = a(0:n-1,k) + a(2:n+1,k-1)
    b(:,k) = work*work(1:n)
  end do
end subroutine
