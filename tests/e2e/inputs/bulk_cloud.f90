! A made-up bulk cloud scheme in the style of operational codes: the level loop stands outside many
! short column loops, which talk through work arrays. Its constants have no physical authority.
module bulk_cloud
  implicit none
  integer, parameter :: wp = kind(1d0)
  integer, parameter :: droplets = 1, crystals = 2, rain = 3, vapour = 4, kinds = 4
  real(wp), parameter :: melting = 273.15_wp, tiny_mass = 1e-12_wp, gravity = 9.81_wp
contains
  pure real(wp) function saturation(t, p)
    real(wp), intent(in) :: t, p
    saturation = min(380*exp(17.5_wp*(t - melting)/(t - 32))/p, 0.3_wp)
  end function

  pure real(wp) function liquid_share(t)
    real(wp), intent(in) :: t
    liquid_share = min(1.0_wp, max(0.0_wp, (t - 250)/23))**2
  end function

  subroutine step(first, last, n, m, top, closure, sized, dt, p, edge, t, q, radius, heating, &
                  change, flux, budget, melted, dried)
    integer, intent(in) :: first, last, n, m, top, closure
    logical, intent(in) :: sized
    real(wp), intent(in) :: dt, p(n,m), edge(n,m+1), t(n,m), q(n,m,kinds), radius(n,m)
    real(wp), intent(out) :: heating(n,m), change(n,m,kinds), flux(n,m+1), budget(n,m+1), melted(n)
    integer, intent(out) :: dried
    real(wp) :: now(n,m,kinds), full(n,m), share(n,m), falling(n,m+1,kinds), clipped(n,m)
    real(wp) :: moves(n,kinds,kinds), loss(n,kinds), matrix(n,kinds,kinds), next(n,kinds)
    real(wp) :: mass(n), excess(n), cover(n), scale(n,kinds), least(n), speed(kinds)
    real(wp) :: humidity, amount, outflow
    integer :: order(n,kinds), i, k, s, r, c, pick
    logical :: waiting(n,kinds), falls(kinds)

    speed = [0.0_wp, 0.4_wp, 4.0_wp, 0.0_wp]
    falls = speed > 0
    falling(:,:,:) = 0
    clipped(:,:) = 0
    melted(:) = 0
    cover(:) = 0
    dried = 0
    do k = 1, m
      do i = first, last
        if (p(i,k) <= 0) error stop 'the pressure must be positive'
      end do
    end do
    do s = 1, kinds
      do k = 1, m
        do i = first, last
          now(i,k,s) = q(i,k,s)
          change(i,k,s) = 0
        end do
      end do
    end do
    do s = 1, rain
      do k = 1, m
        do i = first, last
          if (now(i,k,s) < tiny_mass) then
            clipped(i,k) = clipped(i,k) + now(i,k,s)
            now(i,k,vapour) = now(i,k,vapour) + now(i,k,s)
            now(i,k,s) = 0
            dried = dried + 1
          end if
        end do
      end do
    end do
    do k = 1, m
      do i = first, last
        heating(i,k) = 0
        full(i,k) = saturation(t(i,k), p(i,k))
        share(i,k) = liquid_share(t(i,k))
      end do
    end do

    do k = top, m
      moves(:,:,:) = 0
      loss(:,:) = 0
      do i = first, last
        mass(i) = (edge(i,k+1) - edge(i,k))/gravity
      end do
      do i = first, last
        if (closure == 0) then
          humidity = now(i,k,vapour)
        else if (closure == 1) then
          humidity = now(i,k,vapour) + now(i,k,droplets)/2
        end if
        excess(i) = (humidity - full(i,k))/2
      end do
      do i = first, last
        if (excess(i) > 0) then
          moves(i,droplets,vapour) = share(i,k)*excess(i)
          moves(i,crystals,vapour) = (1 - share(i,k))*excess(i)
        else
          moves(i,vapour,droplets) = -excess(i)
        end if
      end do
      do i = first, last
        humidity = now(i,k,vapour)/full(i,k)
        if (humidity < 1) moves(i,vapour,rain) = dt*1e-3_wp*(1 - humidity)*now(i,k,rain)**0.6_wp
      end do
      if (k > top) then
        do i = first, last
          cover(i) = max(0.8_wp*cover(i), min(1.0_wp, 1e3_wp*now(i,k-1,droplets)))
          if (t(i,k) > melting .and. t(i,k-1) <= melting) melted(i) = now(i,k,crystals)
        end do
      end if
      do i = first, last
        moves(i,rain,droplets) = dt*now(i,k,droplets)*(1e-3_wp + 3*cover(i)*now(i,k,rain))
        if (t(i,k) > melting) moves(i,rain,crystals) = dt*1e-5_wp*(t(i,k) - melting)
      end do
      do s = 1, kinds
        if (falls(s)) then
          do i = first, last
            if (sized .and. s == crystals) speed(crystals) = 2*radius(i,k)
            loss(i,s) = dt*speed(s)/mass(i)
          end do
        end if
      end do

      ! No species gives more than it has. The one that is shortest is limited first.
      do s = 1, kinds
        do i = first, last
          scale(i,s) = now(i,k,s)/max(sum(moves(i,:,s)), now(i,k,s), tiny_mass)
          waiting(i,s) = .true.
        end do
      end do
      do r = 1, kinds
        least(first:last) = huge(1.0_wp)
        do s = 1, kinds
          do i = first, last
            if (waiting(i,s) .and. scale(i,s) < least(i)) then
              least(i) = scale(i,s)
              order(i,r) = s
            end if
          end do
        end do
        do i = first, last
          waiting(i,order(i,r)) = .false.
        end do
      end do
      do r = 1, kinds
        do i = first, last
          pick = order(i,r)
          amount = now(i,k,pick)
          outflow = sum(moves(i,:,pick))
          if (outflow > amount) moves(i,:,pick) = moves(i,:,pick)*(amount/outflow)
        end do
      end do

      ! An implicit step for what falls and what rain collects, by elimination.
      do s = 1, kinds
        do c = 1, kinds
          matrix(first:last,s,c) = 0
        end do
        do i = first, last
          matrix(i,s,s) = 1 + loss(i,s)
          next(i,s) = now(i,k,s) + sum(moves(i,s,:)) - sum(moves(i,:,s)) + falling(i,k,s)/mass(i)
        end do
      end do
      do i = first, last
        matrix(i,crystals,crystals) = matrix(i,crystals,crystals) + cover(i)/10
        matrix(i,rain,crystals) = -cover(i)/10
      end do
      do c = 1, kinds
        next(first:last,c) = next(first:last,c)/matrix(first:last,c,c)
        do s = c + 1, kinds
          do i = first, last
            next(i,s) = next(i,s) - matrix(i,s,c)*next(i,c)
          end do
        end do
      end do
      do s = 1, kinds
        do i = first, last
          falling(i,k+1,s) = loss(i,s)*next(i,s)*mass(i)
          change(i,k,s) = (next(i,s) - q(i,k,s))/dt
        end do
      end do
      do i = first, last
        heating(i,k) = -2500*change(i,k,vapour)
      end do
    end do

    do k = 1, m + 1
      do i = first, last
        flux(i,k) = (falling(i,k,rain) + falling(i,k,crystals))/dt
      end do
    end do
    do i = first, last
      budget(i,1) = 0
    end do
    do k = 1, m
      do i = first, last
        budget(i,k+1) = budget(i,k) + (clipped(i,k) + dt*change(i,k,vapour))*(edge(i,k+1) - edge(i,k))
      end do
    end do
  end subroutine
end module
