! RUN: %opt %s --sdf-speculate | FileCheck %s
! RUN: %opt %s --sdf-speculate=most=100 | FileCheck %s --check-prefix=BOTH
! RUN: %opt %s -DMASKED --sdf-speculate=most=100 | FileCheck %s --check-prefix=MASKED
! RUN: %same %s n=21 m=9 -- --sdf-speculate --schedule=none -- --sdf-speculate=most=100
! RUN: %same %s n=21 m=9 --common=-DMASKED -- --sdf-speculate=most=100 --schedule=none
! RUN: %same %s n=21 m=9 --common=-DAGAIN -- --sdf-speculate=most=100 --schedule=none

! The outermost branch stays, and the reads of the inner ones come before them.
! CHECK:      scf.if
! CHECK:        sdf.read %b
! CHECK:        sdf.read %b
! CHECK:        scf.if
! CHECK-NOT:      sdf.read
! CHECK:      sdf.yield

! BOTH:       math.sqrt
! BOTH:       arith.divf
! BOTH:       scf.if
! BOTH-NEXT:    sdf.write

! Only the branch keeps this subscript in range.
! MASKED:      scf.if
! MASKED:        scf.if
! MASKED:          sdf.read %b
subroutine sweep(n, m, a, b, c)
  real(8) :: a(:,:), b(:,:), c(:), x, y
  do i = 1, n
    x = 1
    y = 1
    do k = 1, m
      if (a(i,k)*b(i,k) > -0.3d0 .or. b(i,m) > 0.9d0) then
        if (a(i,k) > 0) then
          x = sqrt(a(i,k) + abs(x)) + b(i,min(k + 1, m))
          a(i,k) = x
        end if
#ifdef MASKED
        if (x > 1 .and. k < m) y = y + b(i,k+1)
#elif defined AGAIN
        if (x > 1) y = y + a(i,min(k + 1, m))
#endif
        if (y > x) y = y/(2 + b(i,max(k - 1, 1)))
      end if
    end do
    c(i) = x + y
  end do
end subroutine
