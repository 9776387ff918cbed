! RUN: %opt %s -DTOP=1 --sdf-tile=size=4 --sdf-sink-maps --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=6 --common=-DTOP=1 -- --sdf-sink-maps -- --sdf-tile=size=4 --sdf-sink-maps
! RUN: not %opt %s '-DTOP=1+mod(i,2)' --sdf-sink-maps=loop=i.1 2>&1 | FileCheck %s --check-prefix=RANGE

! CHECK:      map "i.1.tile"
! CHECK-DAG:    transient x(4)
! CHECK-DAG:    transient y(4)
! CHECK:        scan "k.1"
! CHECK-NEXT:     map "i.1" i = tile .. min(tile + 3, n)
! RANGE: error: cannot sink loop 'i.1': the range of 'k.1' depends on the outer iteration
subroutine column(n, m, a, s)
  real(8) :: a(n, m), s(n), x, y, old
  do i = 1, n
    x = s(i)
    y = 1
    do k = TOP, m
      ! Each old value is still needed after its new one exists.
      old = x
      if (a(i,k) > 0) then
        x = y*a(i,k)
        a(i,k) = 0
      end if
      y = old - y
      a(i,k) = a(i,k) + old
    end do
    s(i) = x + y
  end do
end subroutine
