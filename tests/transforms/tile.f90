! RUN: %opt %s --sdf-tile='loop=i.1 size=4' --sdf-tile='loop=k.1 size=3' --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=7 -- --sdf-tile='loop=i.1 size=4' --sdf-tile='loop=k.1 size=3' -- --sdf-tile=size=100
! RUN: not %opt %s --sdf-tile=loop=j.1 2>&1 | FileCheck %s --check-prefix=STEP
! RUN: not %opt %s --sdf-tile=size=0 2>&1 | FileCheck %s --check-prefix=SIZE

! CHECK:      map "i.1.tile" tile = 1 .. n step 4
! CHECK-NEXT:   map "i.1" i = tile .. min(tile + 3, n)
! CHECK-NEXT:     scan "k.1.tile" tile = m .. 1 step -3 carry
! CHECK-NEXT:       scan "k.1" k = tile .. max(tile - 2, 1) step -1 carry x
! STEP: error: cannot tile loop 'j.1': its step is not 1 or -1
! SIZE: error: a tile's size must lie between
subroutine column(n, m, a)
  real(8) :: a(n, m), x
  do i = 1, n
    x = 0
    do k = m, 1, -1
      x = x*0.5d0 + a(i,k)
      a(i,k) = x
    end do
  end do
  do j = 1, n, 2
    a(j,1) = -a(j,1)
  end do
end subroutine
