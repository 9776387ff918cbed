! Two stages of a stencil become one.
! RUN: %opt %s --entry diffuse --sdf-recompute --emit=loops | FileCheck %s --implicit-check-not=transient
! RUN: %same %s n=11 m=6 --common='--entry diffuse' -- --sdf-recompute -- --schedule=auto
! RUN: %opt %s --entry diffuse --sdf-recompute=array=flux --emit=loops | FileCheck %s --check-prefix=ONE
! RUN: %opt %s --entry diffuse --sdf-recompute=most=0 2>&1 | FileCheck %s --check-prefix=COST
! RUN: not %opt %s --entry diffuse --sdf-recompute=array=other 2>&1 | FileCheck %s --check-prefix=NAME

! CHECK:      map "k.3"
! CHECK-NEXT:   map "i.3"
! CHECK-NEXT:     write b
! ONE-NOT: flux
! ONE:     transient curve
! ONE-NOT: flux
! COST: remark: cannot recompute 'flux': that would add {{[0-9]+}} multiplications an element
! NAME: error: cannot recompute 'other': there is no such local array
subroutine diffuse(n, m, a, b)
  real(8) :: a(-1:n+2, 0:m+1), b(n, m), curve(0:n+1, m), flux(n+1, m)
  do k = m, 1, -1
    do i = 0, n + 1
      curve(i,k) = a(i-1,k) + a(i+1,k) + a(i,k-1) + a(i,k+1) - 4*a(i,k)
    end do
  end do
  do k = 1, m
    do i = 0, n
      flux(i+1,k) = merge(curve(i+1,k) - curve(i,k), 0d0, a(i,k) > 0)*k
    end do
  end do
  do k = 1, m
    do i = 1, n
      b(i,k) = flux(i,k) - flux(i+1,k)
    end do
  end do
end subroutine

! Several assignments, under conditions, and read at subscripts from the data.
! RUN: %opt %s --entry pieces --sdf-recompute --emit=loops | FileCheck %s --check-prefix=PIECES
! RUN: %same %s n=11 --common='--entry pieces' -- --sdf-recompute
! RUN: %same %s n=3 --common='--entry pieces' -- --sdf-recompute
! PIECES-NOT: transient
! PIECES:     write b
subroutine pieces(n, a, b, at)
  real(8) :: a(n), b(n), flux(0:n)
  integer :: at(n)
  flux = 0
  do i = 1, n - 1
    if (a(i) > 0) then
      flux(i) = a(i)**2
    else if (a(i) < -0.3d0) then
      flux(i) = a(i)*a(i+1)
    end if
  end do
  flux(n) = a(1)
  do i = 1, n
    b(i) = flux(i) - flux(i-1) + flux(at(i))
  end do
end subroutine

! RUN: not %opt %s --entry refused --sdf-recompute=array=p 2>&1 | FileCheck %s --check-prefix=CHANGES
! RUN: not %opt %s --entry refused --sdf-recompute=array=q 2>&1 | FileCheck %s --check-prefix=CARRIED
! RUN: not %opt %s --entry refused --sdf-recompute=array=r 2>&1 | FileCheck %s --check-prefix=WHICH
! RUN: not %opt %s --entry refused --sdf-recompute=array=s 2>&1 | FileCheck %s --check-prefix=ORDER
! RUN: not %opt %s --entry refused --sdf-recompute=array=t 2>&1 | FileCheck %s --check-prefix=EARLY
! RUN: %same %s n=9 --common='--entry refused' -- --sdf-recompute
! CHANGES: error: cannot recompute 'p': it depends on 'b', which changes before the last read
! CARRIED: error: cannot recompute 'q': it depends on what an earlier iteration has computed
! WHICH: error: cannot recompute 'r': the subscripts at line {{.*}} do not tell which iteration sets
! ORDER: error: cannot recompute 's': 's' is written at {{.*}} in another iteration
! EARLY: error: cannot recompute 't': it is read at line {{.*}}, before it is complete
subroutine refused(n, a, b, at)
  real(8) :: a(n), b(n), p(n), q(n), r(3), s(n + 1), t(0:n), x
  integer :: at(n)
  x = 1
  r = 0
  t(0) = 1
  do i = 1, n
    x = x*a(i)
    p(i) = b(i)**2
    q(i) = x
    r(at(i)) = a(i)
    s(i) = a(i)
    s(i+1) = -a(i)
    t(i) = t(i-1) - a(i)
  end do
  do i = 2, n
    b(i) = p(i) - p(i-1) + q(i) + r(at(i)) + s(i) + t(i)
  end do
end subroutine
