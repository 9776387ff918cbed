! RUN: %same %s n=9 m=4 size=9 extra=0 --shape a=9x4 --shape b=9x4 --shape c=1 -- --schedule=auto
! RUN: not %same %s n=9 m=4 size=9 extra=0 --shape a=9x4 --shape b=9x3 --shape c=1 --left=--schedule=none -- --schedule=auto 2>&1 | FileCheck %s --check-prefix=B
! RUN: not %same %s n=9 m=4 size=9 extra=1 --shape a=9x4 --shape b=9x4 --shape c=1 --left=--schedule=none -- --schedule=auto 2>&1 | FileCheck %s --check-prefix=C
! RUN: not %same %s n=9 m=4 size=8 extra=0 --shape a=9x4 --shape b=9x4 --shape c=1 --left=--schedule=none -- --schedule=auto 2>&1 | FileCheck %s --check-prefix=LOCAL

! Subscripts that a condition keeps in range are not refused; those that data may reach are.
! B: 'b'
! C: 'c'
! LOCAL: a subscript leave the bounds of a local array
subroutine edges(n, m, size, extra, a, b, c)
  integer, intent(in) :: n, m, size, extra
  real(8) :: a(:,:), b(:,:), c(:), work(size)
  do k = 1, m
    do i = 1, n
      work(i) = a(i,k)
      a(i,k) = a(i,k) + work(1)
      if (k > 1) a(i,k) = a(i,k-1)
      if (i < n .and. work(i) > 0) a(i,k) = a(i+1,k)
      if (work(i) < 0) b(i,k) = 1
      if (extra > 0) c(i) = 0
    end do
  end do
end subroutine
