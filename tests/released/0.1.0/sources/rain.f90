! Column physics: a masked conversion, a search for the cloud top, and a sweep down each column.
subroutine rain(ncol, nlev, tau, heat, cloud, drops, ground)
  implicit none
  integer, intent(in) :: ncol, nlev
  real(8), intent(in) :: tau, heat(ncol, nlev)
  real(8), intent(inout) :: cloud(ncol, nlev), drops(ncol, nlev)
  real(8), intent(inout) :: ground(ncol)
  real(8) :: rates(2), moved, fallen
  logical :: wet, cold
  integer :: top(ncol), i, k, s

  top = nlev + 1
  do k = nlev, 1, -1
    do i = 1, ncol
      if (drops(i,k) > 0.6d0 .or. cloud(i,k) > 0.6d0) top(i) = k
      wet = cloud(i,k) > 0.3d0
      if (wet) then
        rates(1) = cloud(i,k)**1.5d0/tau
        rates(2) = 0
        cold = heat(i,k) < 0.5d0
        if (cold) rates(2) = exp(-heat(i,k))*cloud(i,k)/tau
        moved = 0
        do s = 1, 2
          moved = moved + rates(s)
        end do
        cloud(i,k) = cloud(i,k) - moved
        drops(i,k) = drops(i,k) + moved
      end if
    end do
  end do

  do k = 1, nlev
    do i = 1, ncol
      if (k == 1) ground(i) = 0
      if (k >= top(i)) then
        fallen = share(drops(i,k) + ground(i), heat(i,k))
        drops(i,k) = drops(i,k) + ground(i) - fallen
        ground(i) = fallen
      end if
    end do
  end do
contains
  pure real(8) function share(mass, warmth)
    real(8), intent(in) :: mass, warmth
    share = mass/(2 + warmth)
  end function
end subroutine rain
