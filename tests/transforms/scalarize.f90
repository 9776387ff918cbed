! RUN: %opt %s --sdf-unroll --sdf-scalarize --sdf-algebra | FileCheck %s --implicit-check-not=sdf.transient --implicit-check-not=arith.addf
! RUN: %same %s n=13 -- --sdf-unroll --sdf-scalarize -- --math=fast --sdf-unroll --sdf-scalarize --sdf-algebra --schedule=none
! RUN: %opt %s --sdf-scalarize 2>&1 | FileCheck %s --check-prefix=EARLY

! Of the nine rates only two are not zero, and each sum has one term.
! CHECK-COUNT-2: arith.mulf
! CHECK-NOT: arith.mulf
! EARLY: remark: sdf-scalarize did nothing: no dimension of a transient has only constant subscripts; unroll first
subroutine rates(n, q)
  real(8) :: q(n, 3), rate(3, 3)
  do i = 1, n
    rate = 0
    rate(1,2) = q(i,1)*q(i,2)
    rate(3,1) = q(i,3)*q(i,3)
    do j = 1, 3
      q(i,j) = sum(rate(j,:))
    end do
  end do
end subroutine
