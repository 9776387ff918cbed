! Counts the calls of each part of the model, as its timers would.
module timers
  implicit none
  integer :: calls(2) = 0
contains
  subroutine count_call(part)
    integer, intent(in) :: part
    !$omp atomic
    calls(part) = calls(part) + 1
  end subroutine
end module
