! An assumed shape goes to a dummy that adds an extent of 1. By default the dummy may have any
! extents; with the host's options it must have the array's own, and the columns stay parallel.
! RUN: %same %s rows=4 depth=6 --shape a=6x4 --
! RUN: %same %s rows=6 depth=4 --shape a=6x4 -- --module-state=host --werror -- --fflags= --werror
subroutine outer(rows, depth, a)
  integer, intent(in) :: rows, depth
  real(8), intent(inout) :: a(:,:)
  call sweep(a)
contains
  subroutine sweep(x)
    real(8), intent(inout) :: x(rows, depth, 1)
    do k = 2, depth
      do i = 1, rows
        x(i,k,1) = x(i,k,1) + 2*x(i,k-1,1)
      end do
    end do
  end subroutine
end subroutine
