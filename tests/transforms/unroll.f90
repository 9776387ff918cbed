! RUN: %opt %s --sdf-unroll --emit=loops | FileCheck %s
! RUN: %same %s n=13 -- --sdf-unroll --sdf-unroll=loop=step.1
! RUN: not %opt %s --sdf-unroll=loop=i.1 2>&1 | FileCheck %s --check-prefix=LENGTH
! RUN: not %opt %s --sdf-unroll=loop=z 2>&1 | FileCheck %s --check-prefix=LABEL

! CHECK:      map "i.1"
! CHECK-NEXT:   scan "step.1"
! CHECK-NOT:  "j.1"
! LENGTH: unroll.f90:14:3: error: cannot unroll loop 'i.1': the number of its iterations is not constant
! LABEL: error: cannot unroll loop 'z': there is none; the labels are i.1, j.1, step.1
subroutine total(n, a, s)
  integer :: n, step
  real(8) :: a(n, 7), s(n), x
  do i = 1, n
    x = 0
    do j = 7, 1, -3
      x = x*0.5d0 + a(i,j)
    end do
    do step = 1, 3
      x = x*x - 1
    end do
    s(i) = x
  end do
end subroutine
