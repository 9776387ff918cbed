! A scheme as a model holds it: an initialiser, derived types, optional arguments and errors.
module scheme
  use scheme_types
  implicit none
  real(8) :: gain
  real(8) :: offset = 0.125d0 ! public, and never assigned
  real(8), private :: table(3)
contains
  subroutine scheme_init(factor)
    real(8), intent(in) :: factor
    integer :: s
    gain = 2*factor
    do s = 1, 3
      table(s) = factor/s
    end do
  end subroutine

  subroutine scheme_run(dt, air, rise, extra, errmsg, errflg)
    real(8), intent(in) :: dt
    type(state), intent(inout) :: air
    real(8), intent(out) :: rise(:)
    real(8), intent(in), optional :: extra(:)
    character(*), intent(out) :: errmsg
    integer, intent(out) :: errflg
    integer :: i, k

    errmsg = ''
    errflg = 0
    if (dt <= 0) then
      errmsg = 'the time step must be positive'
      errflg = 3
      return
    end if
    if (dt > LONGEST) call finish('the time step is too long')
    call timer_start()
    do i = 1, size(rise)
      rise(i) = gain*dt*(1 - air%ground%albedo) + offset
      if (present(extra)) rise(i) = rise(i) + extra(i)
    end do
    do k = 1, size(air%heat, 2)
      do i = 1, size(rise)
        if (air%heat(i,k) < 0) error stop 'negative heat'
        air%heat(i,k) = air%heat(i,k) + rise(i)*table(min(k, 3))
      end do
    end do
  end subroutine
end module
