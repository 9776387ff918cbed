! A toy scheme: vapour condenses, cloud turns into rain, and the rain evaporates as it falls.
module warm_rain
  use kinds, only: wp
  use timers, only: count_call
  implicit none
  private
  public :: warm_rain_init, warm_rain_run

#include "constants.inc"
  real(wp), parameter :: coldest = 180, warmest = 330
  integer, parameter :: rows = 1500

  real(wp) :: threshold = 5.0e-4_wp, conversion_time = 1000
  real(wp) :: saturation_pressure(0:rows)

contains

  subroutine warm_rain_init(unit)
    integer, intent(in) :: unit
    namelist /rain/ threshold, conversion_time
    real(wp) :: t
    integer :: row

    read (unit, nml=rain)
    do row = 0, rows
      t = coldest + (warmest - coldest)*row/rows
      saturation_pressure(row) = 611.2_wp*exp(17.62_wp*(t - 273.15_wp)/(t - 30.03_wp))
    end do
  end subroutine

  pure real(wp) function saturation(t, p)
    real(wp), intent(in) :: t, p
    real(wp) :: place
    integer :: row

    place = (min(max(t, coldest), warmest) - coldest)*rows/(warmest - coldest)
    row = min(int(place), rows - 1)
    saturation = 0.622_wp/p*(saturation_pressure(row) &
                 + (place - row)*(saturation_pressure(row + 1) - saturation_pressure(row)))
  end function

  ! Level 1 is the top. `flux` is the rain that crosses the upper edge of each layer, and the ground.
  subroutine warm_rain_run(nproma, nlev, last, dt, mass, p, t, qv, qc, flux)
    integer, intent(in) :: nproma, nlev, last
    real(wp), intent(in) :: dt, mass(nproma,nlev), p(nproma,nlev)
    real(wp), intent(inout) :: t(nproma,nlev), qv(nproma,nlev), qc(nproma,nlev)
    real(wp), intent(out) :: flux(nproma,nlev+1)
    real(wp) :: qs, condensed, rained, evaporated
    integer :: i, k

    call count_call(1)
    flux(1:last,1) = 0
    do k = 1, nlev
      do i = 1, last
        qs = saturation(t(i,k), p(i,k))
        condensed = (qv(i,k) - qs)/(1 + latent_heat**2*qs/(heat_capacity*vapour_constant*t(i,k)**2))
        condensed = max(condensed, -qc(i,k))
        qc(i,k) = qc(i,k) + condensed
        rained = max(qc(i,k) - threshold, 0.0_wp)*(1 - exp(-dt/conversion_time))
        evaporated = 0
        if (flux(i,k) > 0) then
          evaporated = 1.0e-2_wp*dt*max(qs - qv(i,k) + condensed, 0.0_wp)*flux(i,k)**0.58_wp
          evaporated = min(evaporated, 0.5_wp*flux(i,k)*dt/mass(i,k))
        end if
        qc(i,k) = qc(i,k) - rained
        qv(i,k) = qv(i,k) - condensed + evaporated
        t(i,k) = t(i,k) + latent_heat/heat_capacity*(condensed - evaporated)
        flux(i,k+1) = flux(i,k) + (rained - evaporated)*mass(i,k)/dt
      end do
    end do
  end subroutine
end module
