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

! DEFINE: %{refuse} = not %opt %s --entry refused --sdf-recompute=array=t
! RUN: %{refuse} -DTARGET=a 2>&1 | FileCheck %s --check-prefix=CHANGES
! RUN: %same %s n=9 --common='--entry refused -DTARGET=a' -- --sdf-recompute
! RUN: %{refuse} -DFIRST=3 2>&1 | FileCheck %s --check-prefix=OUTSIDE
! RUN: %{refuse} -DPLACE='at(i)' 2>&1 | FileCheck %s --check-prefix=OUTSIDE
! RUN: %{refuse} -DVALUE='a(i)+x' 2>&1 | FileCheck %s --check-prefix=CARRIED
! RUN: %{refuse} -DWHEN='x>0' 2>&1 | FileCheck %s --check-prefix=WHEN
! CHANGES: error: cannot recompute 't': it depends on 'a', which changes before the last read
! OUTSIDE: error: cannot recompute 't': the element that is read at line {{.*}} is not known to be set
! CARRIED: error: cannot recompute 't': it depends on what an earlier iteration has computed
! WHEN: error: cannot recompute 't': it is set under a condition
#ifndef TARGET
#define TARGET b
#endif
#ifndef FIRST
#define FIRST 1
#endif
#ifndef PLACE
#define PLACE i-1
#endif
#ifndef VALUE
#define VALUE a(i)**2
#endif
#ifndef WHEN
#define WHEN .true.
#endif
subroutine refused(n, a, b, at)
  real(8) :: a(n), b(n), t(n), x
  integer :: at(n)
  x = 1
  do i = FIRST, n
    x = VALUE
    if (WHEN) t(i) = x
  end do
  do i = 2, n
    TARGET(i) = t(i) - t(PLACE)
  end do
end subroutine
