module timers
  implicit none
  logical :: timing = .false.
  integer :: physics_timer = 0, started = 0
contains
  subroutine start_timer(timer)
    integer, intent(in) :: timer
    started = started + timer
  end subroutine
end module
