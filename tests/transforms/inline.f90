! RUN: %opt %s --entry heat --sdf-inline | FileCheck %s --implicit-check-not=func.
! RUN: %same %s n=19 --common='--entry heat' -- --sdf-inline --schedule=none

! A loop that holds only a call must still change every column.
! CHECK:      sdf.map "i.1"
! CHECK:        arith.mulf
! CHECK:        arith.addf
! CHECK:        sdf.write
module m
contains
  pure real(8) function twice(x)
    real(8), intent(in) :: x
    twice = 2*x
  end function
  pure subroutine warm(t)
    real(8), intent(inout) :: t
    t = twice(t) + 1
  end subroutine
  subroutine heat(n, t)
    integer, intent(in) :: n
    real(8), intent(inout) :: t(n)
    do i = 1, n
      call warm(t(i))
    end do
  end subroutine
end module
