! RUN: %opt %s --entry lowest --sdf-search-to-flags --sdf-fuse --sdf-shrink --emit=loops | FileCheck %s
! RUN: %same %s n=29 m=5 --common='--entry lowest' -- --sdf-search-to-flags=loop=k.1 -- --schedule=auto
! RUN: %same %s n=29 m=5 --common='--entry highest' -- --sdf-search-to-flags=loop=k.1 -- --schedule=auto
! RUN: not %opt %s --entry lowest -DNUMBER --sdf-search-to-flags=loop=k.1 2>&1 | FileCheck %s --check-prefix=NUMBER
! RUN: not %opt %s --entry lowest -DNONE=m --sdf-search-to-flags=loop=k.1 2>&1 | FileCheck %s --check-prefix=START
! RUN: not %opt %s --entry lowest -DEND=m+1 --sdf-search-to-flags=loop=k.1 2>&1 | FileCheck %s --check-prefix=OUTSIDE

! CHECK:      map "i.1"
! CHECK-NEXT:   scan "k.{{.}}" k = 1 .. m carry {{.*}}_reached, {{.*}}_reached
! CHECK-NEXT:     write a
! CHECK-NOT:  "k.
! NUMBER: error: cannot find a search in loop 'k.1': 'wet' is used as a number
! START: error: cannot find a search in loop 'k.1': 'wet' does not start beyond the end of the search
! OUTSIDE: error: cannot find a search in loop 'k.1': its result is tested at an index that may lie outside
#ifndef NONE
#define NONE m + 1
#endif
#ifndef END
#define END m
#endif
subroutine lowest(n, m, a, b)
  real(8) :: a(n, m + 1), b(n, m)
  integer :: wet, cold
  do i = 1, n
    wet = NONE
    cold = m + 2
    do k = m, 1, -1
      if (a(i,k) > 0.5) wet = k
      if (b(i,k) > 0.7) cold = min(cold, k)
    end do
    do k = 1, END
      if (k >= min(wet, cold)) a(i,k) = a(i,k)*2
      if (wet > k) a(i,k) = a(i,k) + 1
    end do
#ifdef NUMBER
    a(i,1) = wet
#endif
  end do
end subroutine

subroutine highest(n, m, a)
  real(8) :: a(n, m)
  do i = 1, n
    last = 0
    do k = 1, m
      if (a(i,k) > 0.5) last = k
    end do
    do k = m - 1, 1, -1
      if (k < last) a(i,k) = a(i,k) + a(i,k+1)
    end do
  end do
end subroutine
