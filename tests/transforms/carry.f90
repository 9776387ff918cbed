! RUN: %opt %s --entry=sums --sdf-carry --emit=loops | FileCheck %s
! RUN: %same %s --common=--entry=sums n=13 m=7 -- --sdf-carry
! RUN: not %opt %s --entry=sums --sdf-carry=loop=k.2 2>&1 | FileCheck %s --check-prefix=UNKNOWN

! A conditional update is only moved if its element exists, which a check may have shown.
! RUN: %opt %s --entry=sums --sdf-carry | FileCheck %s --check-prefix=TESTED
! RUN: %opt %s --entry=cleared --sdf-carry | FileCheck %s --check-prefix=CHECKED --implicit-check-not=sdf.extent
! TESTED: sdf.extent %s
! CHECKED: sdf.scan {{.*}} carry(%s

! CHECK: scan "k.1" k = 1 .. m carry s_1, s_2
! The element that the second scan updates is also read through a subscript that moves.
! UNKNOWN: error: cannot carry elements through loop 'k.2': it updates no element at fixed subscripts
subroutine sums(n, m, a, s)
  real(8) :: a(n, m), s(n, 2)
  do i = 1, n
    do k = 1, m
      s(i,1) = s(i,1) + a(i,k)
      if (a(i,k) > 0) s(i,2) = s(i,2)*s(i,1)
    end do
    do k = 1, m
      a(i,3) = a(i,3) + a(i,k)
    end do
  end do
end subroutine

subroutine cleared(n, m, a, s)
  real(8) :: a(:,:), s(:)
  s(1:n) = 0
  do i = 1, n
    do k = 1, m
      if (a(i,k) > 0) s(i) = s(i)/2 + a(i,k)
    end do
  end do
end subroutine
