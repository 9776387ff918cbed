! RUN: %opt %s --sdf-search-to-reduction --emit=loops | FileCheck %s
! RUN: %same %s n=29 m=5 -- --sdf-search-to-reduction=loop=k.1 -- --schedule=split
! RUN: not %opt %s -DNONE=m --sdf-search-to-reduction=loop=k.1 2>&1 | FileCheck %s --check-prefix=START
! RUN: not %opt %s -DFROM=k+1 --sdf-search-to-reduction=loop=k.1 2>&1 | FileCheck %s --check-prefix=ORDER
! RUN: not %opt %s -DFIRST --sdf-search-to-reduction=loop=k.1 2>&1 | FileCheck %s --check-prefix=MORE

! CHECK:      map "i.1"
! CHECK-DAG:    transient top
! CHECK-DAG:    transient base
! CHECK:        map "k.1"
! START: error: cannot find a search in loop 'k.1': 'top' does not start beyond the end of the search
! ORDER: error: cannot find a search in loop 'k.1': it would stay sequential: 'b' is
! MORE: error: cannot find a search in loop 'k.1': it carries more than searches
#ifndef NONE
#define NONE m + 1
#endif
#ifndef FROM
#define FROM k
#endif
subroutine depth(n, m, a, b, d)
  real(8) :: a(n, m), b(n, m + 1), d(n)
  integer :: top, base
  do i = 1, n
    top = NONE
    base = 0
    do k = m, 1, -1
      if (a(i,k) > 0.5) top = k
#ifdef FIRST
      if (base == 0) base = top
#else
      if (b(i,k) > 0.3) base = max(base, k)
#endif
      b(i,k) = 2*b(i,FROM)
    end do
    d(i) = 100*base + top
  end do
end subroutine
