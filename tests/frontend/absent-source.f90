! A branch that copies an absent argument is never taken, so it leaves no work array unset.
! RUN: %same %s n=19 m=4 given=0 --common='--entry outer' -- --werror
module scheme
  implicit none
contains
  subroutine inner(n, m, a, given, extra)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m)
    logical, intent(in) :: given
    real(8), intent(in), optional :: extra(n, m)
    real(8) :: column(m)
    integer :: i, k
    do i = 1, n
      if (given) then
        do k = 1, m
          column(k) = extra(i, k)
        end do
      else
        column = 2*a(i, :)
      end if
      a(i, :) = column(m:1:-1)
    end do
  end subroutine

  subroutine outer(n, m, a, given)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m)
    logical, intent(in) :: given
    call inner(n, m, a, given)
  end subroutine
end module
