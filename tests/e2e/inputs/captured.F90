module captured
  implicit none
  real(8) :: weights(2000)
  integer :: status
contains
  subroutine step(width, levels, first, last, dt, t, q, edges)
    integer, intent(in) :: width, levels, first, last
    real(8), intent(in) :: dt, q(width,levels,3)
    real(8), intent(inout) :: t(width,levels)
    real(8), intent(out) :: edges(width,levels+1)
    integer :: i, k
    real(8) :: previous
    previous = 0
#ifdef STATUS
    status = STATUS
#endif
    do k = 1, levels
      do i = first, last
        t(i,k) = t(i,k) + dt*weights(k)*(q(i,k,1) - q(i,k,3))*FACTOR
#ifdef NEIGHBOURS
        if (i > first) t(i,k) = t(i,k) + t(i-1,k)
#endif
#ifdef RUNNING
        if (dt > RUNNING) t(i,k) = t(i,k) + previous
        previous = t(i,k)
#endif
        edges(i,k+1) = t(i,k)*q(i,k,2)
      end do
    end do
  end subroutine
end module
