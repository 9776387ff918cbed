! RUN: %opt %s -DFIRST=1 --sdf-collapse --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=3 --threads 3 --common=-DFIRST=1 -- --sdf-collapse -- --sdf-collapse --schedule=auto \
! RUN:   -- --sdf-collapse --sdf-vectorize --sdf-thread=grain=1 --schedule=none
! RUN: not %opt %s -DFIRST=k --sdf-collapse=loop=k.1 2>&1 | FileCheck %s --check-prefix=RANGE

! CHECK: map "l.1" l = 1 .. 2, k = 1 .. m, i = 1 .. n
! RANGE: error: cannot collapse loop 'k.1': the inner range depends on the outer iteration
subroutine scale(n, m, a, w)
  real(8) :: a(n, m, 2), w(m), x
  do l = 1, 2
    do k = 1, m
      x = w(k)*l
      do i = FIRST, n
        a(i,k,l) = a(i,k,l)*x
      end do
    end do
  end do
end subroutine
