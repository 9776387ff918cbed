! Roundings of values that lie on a boundary, or a bit beside it. table_rows.py makes the data.
module table_rows
  implicit none
#ifdef SINGLE_PRECISION
  integer, parameter :: wp = 4
#else
  integer, parameter :: wp = 8
#endif
contains
  ! decade is near a power of ten, whole is an integer up to 50, and width is 49.
  subroutine rows(n, width, decade, whole, spare, r)
    integer, intent(in) :: n
    real(wp), intent(in) :: width, decade(n), whole(n)
    real(wp), intent(inout) :: spare(n)
    real(wp), intent(out) :: r(n, 24)
    real(wp) :: local(n), x, total
    integer :: i, k, near, found

    do i = 1, n
      local(i) = whole(i)*49/width
      spare(i) = (whole(i)**2)**1.5_wp
    end do
    do i = 1, n
      r(i, 1) = int(2*((49*whole(i))/width))
      r(i, 2) = floor(log10(10.0_wp**mod(i, 11)))
      r(i, 3) = int(10.0_wp**real(mod(i, 9), wp))
      r(i, 4) = ceiling(local(n + 1 - i))
      r(i, 5) = aint(spare(n + 1 - i))
      r(i, 6) = floor(scaled(49*whole(i), width))
      r(i, 7) = mod(49*whole(i)/width, 1.0_wp)
      r(i, 8) = modulo(-sqrt(whole(i)**2), 2.0_wp)
      r(i, 9) = anint(24.5_wp*whole(i)/width)
      r(i, 10) = ceiling(10*decade(i)*0.1_wp - decade(i))
      r(i, 11) = int((-whole(i))**(width - 46)) + int(decade(i)**(width - 49) + whole(i)**(width - 48))
      r(i, 12) = floor(3*log10(10.0_wp**mod(i, 11)) + whole(i))

      ! A search for the decade, whose test alone leads to the rounding.
      near = nint(log10(decade(i)))
      found = near + 1
      do k = near - 1, near + 1
        if (decade(i)/10.0_wp**k < 10) then
          found = k
          exit
        end if
      end do
      r(i, 13) = int(decade(i)/10.0_wp**found) + 10*found

      x = whole(i)*49**2
      do while (x > 60)
        x = x/width
      end do
      r(i, 14) = int(x)

      ! The difference is 0, and negative if the product is not rounded.
      x = 10*whole(i)
      r(i, 15) = sqrt(whole(i) - 0.1_wp*x)

      ! Functions that are exact, long before their rounding.
      x = whole(i)
      r(i, 17) = floor(detour(log10(10.0_wp**mod(i, 11))))
      r(i, 18) = floor(detour((x**4)**0.75_wp)) + ceiling(detour((x**4)**0.25_wp)) &
        + floor(detour((x**4)**(width/4 - 12))) + ceiling(detour((x**4)**(width/4 - 12)))
      r(i, 19) = floor(detour(x**(width - 46))) + ceiling(detour((-x)**(width - 46)))
      r(i, 20) = floor(detour((x*x)**(width/2 - 24))) + ceiling(detour((x*x)**(width/2 - 23)))
      r(i, 21) = floor(detour(exp(x - whole(i)*(width - 48)) + log(x/whole(i))))
      r(i, 22) = ceiling(detour(2*(0.25_wp*(width - 48))**(-1.5_wp)*(x/x)**0.3_wp))
      r(i, 23) = floor(detour((x/7)**(width - 48)*7 - x/7*7))
      r(i, 24) = floor(detour(real(mod(i, 4), wp)**8)**0.125_wp + detour((mod(i, 4)**8*1.0_wp)**0.375_wp))
    end do

    total = 0
    do i = 1, n
      total = total + 0.1_wp*(width - 48)
    end do
    r(:, 16) = floor(10*total)
  end subroutine

  ! Gives x again, by eight steps that are exact for small whole numbers.
  pure real(wp) function detour(x)
    real(wp), intent(in) :: x
    detour = ((((x + 3)*2 - 5)*4 + 2)/8 - 0.5_wp) - 0.25_wp
  end function

  pure real(wp) function scaled(x, unit)
    real(wp), intent(in) :: x, unit
    scaled = 0
    if (x > 0) scaled = x/unit
  end function
end module
