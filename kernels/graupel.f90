! ICON's one-moment "Graupel" cloud microphysics, written from its equations.
! The scheme is the work of the ICON partnership (DWD, MPI-M, DKRZ, KIT, C2SM).
!
! Units are SI. Level 1 is the top, and columns are independent.
! Preprocess this file (-cpp). Switches:
!   -DICON_2024_01      the physics of release 2024.01, in place of 2025.04
!   -DSINGLE_PRECISION  32-bit reals
module graupel_scheme
  use, intrinsic :: iso_fortran_env, only: real32, real64
  implicit none
  private
  public :: wp, graupel_run, saturation_adjustment, graupel_step

#ifdef SINGLE_PRECISION
  integer, parameter :: wp = real32
#else
  integer, parameter :: wp = real64
#endif

  ! Gas constants and heat capacities (J/kg/K), latent heats (J/kg).
  real(wp), parameter :: rd = 287.04_wp, rv = 461.51_wp
  real(wp), parameter :: cpd = 1004.64_wp, cpv = 1869.46_wp
  real(wp), parameter :: cvd = cpd - rd, cvv = cpv - rv
  real(wp), parameter :: cl = (3.1733_wp + 1.0_wp)*cpd, ci = 2108.0_wp
  real(wp), parameter :: lv = 2.5008e6_wp, ls = 2.8345e6_wp
  real(wp), parameter :: t0 = 273.15_wp          ! melting point
  real(wp), parameter :: thom = t0 - 37.0_wp     ! homogeneous freezing
  real(wp), parameter :: lvc = lv - (cpv - cl)*t0, lsc = ls - (cpv - ci)*t0
  real(wp), parameter :: tx = 3339.5_wp          ! wet-bulb depression per unit of vapour
  real(wp), parameter :: eps = 1.0e-15_wp        ! a species is present above this mixing ratio

  ! The species. The first four fall.
  integer, parameter :: rain = 1, ice = 2, snow = 3, graupel = 4, cloud = 5, vapour = 6
  integer, parameter :: nfalling = 4, nspecies = 6

  ! Fall speed of a mass density m: a*(m + m0)**b.
  real(wp), parameter :: fall_a(nfalling) = [14.58_wp, 1.25_wp, 57.80_wp, 12.24_wp]
  real(wp), parameter :: fall_b(nfalling) = [0.111_wp, 0.160_wp, 1.0_wp/6.0_wp, 0.217_wp]
  real(wp), parameter :: fall_m0(nfalling) = [1.0e-12_wp, 1.0e-12_wp, 1.0e-12_wp, 1.0e-8_wp]

contains

  ! One step of the microphysics on columns ivstart..ivend and levels kstart..ke.
  subroutine graupel_run(nvec, ke, ivstart, ivend, kstart, dt, dz, t, p, rho, qv, qc, qi, qr, qs, qg, qnc, &
                         prr_gsp, pri_gsp, prs_gsp, prg_gsp, pflx, pre_gsp)
    integer, intent(in) :: nvec, ke, ivstart, ivend, kstart
    real(wp), intent(in) :: dt
    real(wp), intent(in) :: dz(:,:), p(:,:), rho(:,:)
    real(wp), intent(inout) :: t(:,:), qv(:,:), qc(:,:), qi(:,:), qr(:,:), qs(:,:), qg(:,:)
    real(wp), intent(in) :: qnc(:)         ! droplet number; qnc(ivstart) serves all columns
    real(wp), intent(out) :: prr_gsp(:), pri_gsp(:), prs_gsp(:), prg_gsp(:)  ! surface mass fluxes
    real(wp), intent(out) :: pflx(:,:)     ! total flux; not written above the first falling level
    real(wp), intent(out) :: pre_gsp(:)    ! surface energy flux

    logical :: mask(nvec, ke)              ! MASK: some process can act at this point
    logical :: sig(nvec, ke)               ! SIG: snow, ice or graupel is present
    integer :: kmin(nvec, nfalling)        ! topmost level that holds each species
    real(wp) :: flux(nvec, nfalling), speed(nvec, nfalling), energy_flux(nvec)
    real(wp) :: energy, zeta, sigma, frozen_flux
    integer :: iv, k, below

    ! Phase 1: classify the incoming state.
    kmin(ivstart:ivend, :) = ke + 1
    do k = ke, kstart, -1
      do iv = ivstart, ivend
        mask(iv,k) = max(qc(iv,k), qr(iv,k), qs(iv,k), qi(iv,k), qg(iv,k)) > eps &
                     .or. (t(iv,k) < t0 - 25.0_wp .and. qv(iv,k) > qsat_ice(t(iv,k), rho(iv,k)))
        sig(iv,k) = max(qs(iv,k), qi(iv,k), qg(iv,k)) > eps
        if (qr(iv,k) > eps) kmin(iv,rain) = k
        if (qi(iv,k) > eps) kmin(iv,ice) = k
        if (qs(iv,k) > eps) kmin(iv,snow) = k
        if (qg(iv,k) > eps) kmin(iv,graupel) = k
      end do
    end do

    ! Phase 2: transitions between the species.
    do k = kstart, ke
      do iv = ivstart, ivend
        if (mask(iv,k)) then
          call transitions(sig(iv,k), dt, qnc(ivstart), p(iv,k), rho(iv,k), t(iv,k), &
                           qv(iv,k), qc(iv,k), qi(iv,k), qr(iv,k), qs(iv,k), qg(iv,k))
        end if
      end do
    end do

    ! Phase 3: sedimentation, from the top down.
    flux(ivstart:ivend, :) = 0.0_wp
    speed(ivstart:ivend, :) = 0.0_wp
    energy_flux(ivstart:ivend) = 0.0_wp
    do k = kstart, ke
      below = min(k + 1, ke)
      do iv = ivstart, ivend
        if (k >= minval(kmin(iv,:))) then
          energy = internal_energy(t(iv,k), qv(iv,k), qc(iv,k) + qr(iv,k), qs(iv,k) + qi(iv,k) + qg(iv,k), &
                                   rho(iv,k), dz(iv,k)) + energy_flux(iv)
          zeta = dt/(2.0_wp*dz(iv,k))
          sigma = sqrt(1.225_wp/rho(iv,k))

          ! At the lowest level q(iv,below) is q(iv,k): the parentheses pass a copy of it.
          if (k >= kmin(iv,rain)) then
            call fall(fall_a(rain), fall_b(rain), fall_m0(rain), sigma, &
                      zeta, rho(iv,k), (qr(iv,below)), qr(iv,k), flux(iv,rain), speed(iv,rain))
          end if
          if (k >= kmin(iv,ice)) then
            call fall(fall_a(ice), fall_b(ice), fall_m0(ice), sigma**(2.0_wp/3.0_wp), &
                      zeta, rho(iv,k), (qi(iv,below)), qi(iv,k), flux(iv,ice), speed(iv,ice))
          end if
          if (k >= kmin(iv,snow)) then
            call fall(fall_a(snow), fall_b(snow), fall_m0(snow), &
                      sigma*snow_intercept(t(iv,k), rho(iv,k), qs(iv,k))**(-1.0_wp/6.0_wp), &
                      zeta, rho(iv,k), (qs(iv,below)), qs(iv,k), flux(iv,snow), speed(iv,snow))
          end if
          if (k >= kmin(iv,graupel)) then
            call fall(fall_a(graupel), fall_b(graupel), fall_m0(graupel), sigma, &
                      zeta, rho(iv,k), (qg(iv,below)), qg(iv,k), flux(iv,graupel), speed(iv,graupel))
          end if

          frozen_flux = flux(iv,snow) + flux(iv,ice) + flux(iv,graupel)
          pflx(iv,k) = frozen_flux + flux(iv,rain)
          energy_flux(iv) = dt*(flux(iv,rain)*(cl*t(iv,k) - cvd*t(iv,below) - lvc) &
                                + frozen_flux*(ci*t(iv,k) - cvd*t(iv,below) - lsc))
          t(iv,k) = temperature(energy - energy_flux(iv), qv(iv,k), qc(iv,k) + qr(iv,k), &
                                qs(iv,k) + qi(iv,k) + qg(iv,k), rho(iv,k), dz(iv,k))
        end if
      end do
    end do

    do iv = ivstart, ivend
      prr_gsp(iv) = flux(iv,rain)
      pri_gsp(iv) = flux(iv,ice)
      prs_gsp(iv) = flux(iv,snow)
      prg_gsp(iv) = flux(iv,graupel)
      pre_gsp(iv) = energy_flux(iv)/dt
    end do
  end subroutine graupel_run

  ! Brings vapour and cloud water into equilibrium, at constant internal energy.
  subroutine saturation_adjustment(ke, ivstart, ivend, kstart, t, rho, qv, qc, qi, qr, qs, qg)
    integer, intent(in) :: ke, ivstart, ivend, kstart
    real(wp), intent(inout) :: t(:,:), qv(:,:), qc(:,:)
    real(wp), intent(in) :: rho(:,:), qi(:,:), qr(:,:), qs(:,:), qg(:,:)
    integer :: iv, k

    do k = kstart, ke
      do iv = ivstart, ivend
        call saturate(rho(iv,k), qr(iv,k), qs(iv,k) + qi(iv,k) + qg(iv,k), t(iv,k), qv(iv,k), qc(iv,k))
      end do
    end do
  end subroutine saturation_adjustment

  ! ICON's full step, with the arguments of graupel_run.
  subroutine graupel_step(nvec, ke, ivstart, ivend, kstart, dt, dz, t, p, rho, qv, qc, qi, qr, qs, qg, qnc, &
                          prr_gsp, pri_gsp, prs_gsp, prg_gsp, pflx, pre_gsp)
    integer, intent(in) :: nvec, ke, ivstart, ivend, kstart
    real(wp), intent(in) :: dt
    real(wp), intent(in) :: dz(:,:), p(:,:), rho(:,:), qnc(:)
    real(wp), intent(inout) :: t(:,:), qv(:,:), qc(:,:), qi(:,:), qr(:,:), qs(:,:), qg(:,:)
    real(wp), intent(out) :: prr_gsp(:), pri_gsp(:), prs_gsp(:), prg_gsp(:), pflx(:,:), pre_gsp(:)

    call saturation_adjustment(ke, ivstart, ivend, kstart, t, rho, qv, qc, qi, qr, qs, qg)
    call graupel_run(nvec, ke, ivstart, ivend, kstart, dt, dz, t, p, rho, qv, qc, qi, qr, qs, qg, qnc, &
                     prr_gsp, pri_gsp, prs_gsp, prg_gsp, pflx, pre_gsp)
    call saturation_adjustment(ke, ivstart, ivend, kstart, t, rho, qv, qc, qi, qr, qs, qg)
  end subroutine graupel_step

  ! ---------------------------------------------------------------- one point

  ! Applies all transitions at one point. Every rate is taken from the incoming state.
  pure subroutine transitions(frozen, dt, nc, p, rho, t, qv, qc, qi, qr, qs, qg)
    logical, intent(in) :: frozen          ! SIG at this point
    real(wp), intent(in) :: dt, nc, p, rho
    real(wp), intent(inout) :: t, qv, qc, qi, qr, qs, qg

    real(wp) :: rate(nspecies, nspecies)   ! rate(a,b) turns species a into b
    real(wp) :: q(nspecies), sink(nspecies), tendency(nspecies)
    real(wp) :: qsi, dw, di, d0, ns, lambda, ni, mi, sticking, eta, deposition, signed
    integer :: x

    q = [qr, qi, qs, qg, qc, qv]
    qsi = qsat_ice(t, rho)
    dw = qv - qsat_water(t, rho)
    di = qv - qsi
    ns = snow_intercept(t, rho, qs)
    lambda = snow_slope(rho, qs, ns)

    rate = 0.0_wp
    rate(cloud,rain) = cloud_to_rain(t, qc, qr, nc)
    rate(rain,vapour) = rain_to_vapour(t, rho, qc, qr, dw, dt)
    if (qc > eps .and. t < thom) rate(cloud,ice) = qc/dt
    if (qi > eps .and. t > t0) rate(ice,cloud) = qi/dt
    rate(cloud,snow) = cloud_to_snow(t, qc, qs, ns, lambda)
    rate(cloud,graupel) = cloud_to_graupel(t, rho, qc, qg)

    eta = 0.0_wp
    deposition = 0.0_wp
    if (t < t0) then
      ni = ice_number(t, rho)
      if (frozen) then
        mi = ice_mass(qi, ni)
        sticking = sticking_efficiency(t)
        eta = deposition_factor(t, qsi)
        signed = vapour_to_ice(rho, qi, mi, eta, di, dt)
        rate(vapour,ice) = max(signed, 0.0_wp)
        rate(ice,vapour) = max(-signed, 0.0_wp)
        deposition = min(rate(vapour,ice), di/dt)
        rate(ice,snow) = ice_to_snow(qi, mi, deposition, ns, lambda, sticking)
        rate(ice,graupel) = ice_to_graupel(rho, qi, qr, qg, sticking)
        rate(snow,graupel) = snow_to_graupel(t, rho, qc, qs)
        rate(rain,graupel) = rain_to_graupel(t, rho, qc, qi, qr, qs, mi, dw, dt)
      end if
      rate(vapour,ice) = rate(vapour,ice) + ice_nucleation(t, qc, qi, ni, di, dt)
    else
      ! Above freezing, collected droplets are shed as rain.
      rate(cloud,rain) = rate(cloud,rain) + rate(cloud,snow) + rate(cloud,graupel)
      rate(cloud,snow) = 0.0_wp
      rate(cloud,graupel) = 0.0_wp
    end if

    if (frozen) then
      d0 = qv - qsat_water(t0, rho)
      signed = vapour_to_snow(t, p, rho, qs, ns, lambda, eta, deposition, dw, di, d0, dt)
      rate(vapour,snow) = max(signed, 0.0_wp)
      rate(snow,vapour) = max(-signed, 0.0_wp)
      signed = vapour_to_graupel(t, p, rho, qg, dw, di, d0, dt)
      rate(vapour,graupel) = max(signed, 0.0_wp)
      rate(graupel,vapour) = max(-signed, 0.0_wp)
      rate(snow,rain) = snow_to_rain(t, p, rho, qs, d0)
      rate(graupel,rain) = graupel_to_rain(t, p, rho, qg, d0)
    end if

    ! No species may lose more than it has.
    do x = 1, nspecies
      sink(x) = 0.0_wp
      if (frozen .or. x == vapour .or. x == cloud .or. x == rain) then
        sink(x) = sum(rate(x,:))
        if (sink(x) > q(x)/dt .and. q(x) > eps) then
          rate(x,:) = rate(x,:)*((q(x)/dt)/sink(x))
          sink(x) = sum(rate(x,:))
        end if
      end if
    end do

    do x = 1, nspecies
      tendency(x) = sum(rate(:,x)) - sink(x)
      q(x) = max(0.0_wp, q(x) + tendency(x)*dt)
    end do
    qv = q(vapour)
    qc = q(cloud)
    qi = q(ice)
    qr = q(rain)
    qs = q(snow)
    qg = q(graupel)

    t = t + dt*((tendency(cloud) + tendency(rain))*(lvc - (cl - cvv)*t) &
                + (tendency(ice) + tendency(snow) + tendency(graupel))*(lsc - (ci - cvv)*t)) &
        /heat_capacity(qv, qc + qr, qs + qi + qg)
  end subroutine transitions

  ! Lets one species fall through one layer. Flux and speed come in from above and go out below.
  pure subroutine fall(a, b, m0, factor, zeta, rho, q_below, q, flux, speed)
    real(wp), intent(in) :: a, b, m0, factor, zeta, rho, q_below
    real(wp), intent(inout) :: q, flux, speed
    real(wp) :: mass, available, leaving

    mass = q*rho
    available = mass/zeta + 2.0_wp*flux
    leaving = min(mass*fall_speed(mass, factor, a, b, m0), available)
    q = zeta*(available - leaving)/((1.0_wp + zeta*speed)*rho)
    flux = (q*rho*speed + leaving)/2.0_wp
    speed = fall_speed((q + q_below)/2.0_wp*rho, factor, a, b, m0)
  end subroutine fall

  ! Saturation adjustment at one point; qf is the frozen mass.
  pure subroutine saturate(rho, qr, qf, t, qv, qc)
    real(wp), intent(in) :: rho, qr, qf
    real(wp), intent(inout) :: t, qv, qc
    integer, parameter :: newton_steps = 6
    real(wp) :: c0, c, u, t_dry, water, q, dq, liquid
    integer :: step

    water = qv + qc
    c0 = cvd*(1.0_wp - qv - qc - qr - qf) + cl*qr + ci*qf
    c = c0 + cvv*qv + cl*qc
    u = c*t - qc*lvc
    t_dry = u/(c + qc*(cvv - cl))

    if (water <= qsat_water(t_dry, rho)) then
      t = t_dry
      qv = water
      qc = 0.0_wp
    else
      do step = 1, newton_steps
        q = qsat_water(t, rho)
        dq = q*(17.269_wp*(t0 - 35.86_wp)/(t - 35.86_wp)**2 - 1.0_wp/t)
        liquid = water - q
        c = c0 + cvv*q + cl*liquid
        t = t - (c*t - liquid*lvc - u)/(c + dq*(lvc + (cvv - cl)*t))
      end do
      qv = qsat_water(t, rho)
      qc = max(water - qv, 0.0_wp)
    end if
  end subroutine saturate

  ! ---------------------------------------------------------------- thermodynamics

  pure real(wp) function qsat_water(t, rho)
    real(wp), intent(in) :: t, rho
    qsat_water = 610.78_wp*exp(17.269_wp*(t - t0)/(t - 35.86_wp))/(rho*rv*t)
  end function qsat_water

  pure real(wp) function qsat_ice(t, rho)
    real(wp), intent(in) :: t, rho
    qsat_ice = 610.78_wp*exp(21.875_wp*(t - t0)/(t - 7.66_wp))/(rho*rv*t)
  end function qsat_ice

  ! Of moist air with liquid mass ql and frozen mass qf, at constant volume.
  pure real(wp) function heat_capacity(qv, ql, qf)
    real(wp), intent(in) :: qv, ql, qf
    heat_capacity = cvd*(1.0_wp - qv - ql - qf) + cvv*qv + cl*ql + ci*qf
  end function heat_capacity

  ! Of one layer, per unit area.
  pure real(wp) function internal_energy(t, qv, ql, qf, rho, dz)
    real(wp), intent(in) :: t, qv, ql, qf, rho, dz
    internal_energy = rho*dz*(heat_capacity(qv, ql, qf)*t - ql*lvc - qf*lsc)
  end function internal_energy

  ! The inverse of internal_energy.
  pure real(wp) function temperature(energy, qv, ql, qf, rho, dz)
    real(wp), intent(in) :: energy, qv, ql, qf, rho, dz
    temperature = (energy + rho*dz*(ql*lvc + qf*lsc))/(rho*dz*heat_capacity(qv, ql, qf))
  end function temperature

  ! Whether a frozen particle's surface is wet; d0 is the supersaturation at the melting point.
  pure logical function melting(t, d0)
    real(wp), intent(in) :: t, d0
    melting = t > t0 - tx*d0
  end function melting

  ! ---------------------------------------------------------------- particle properties

  pure real(wp) function snow_intercept(t, rho, qs)
    real(wp), intent(in) :: t, rho, qs
    real(wp) :: u, alpha, beta, n, y

    snow_intercept = 8.0e5_wp
    if (qs > eps) then
      u = max(min(t, t0), t0 - 40.0_wp) - t0
      alpha = 10.0_wp**(-1.65_wp + 5.45e-2_wp*u + 3.27e-4_wp*u**2)
      beta = 1.42_wp + 1.19e-2_wp*u + 9.60e-5_wp*u**2
      n = 13.5_wp*((qs + 2.0e-6_wp)*rho/0.069_wp)**(4.0_wp - 3.0_wp*beta)/alpha**3
      y = 13.5_wp*5.65e5_wp*exp(-0.107_wp*u)
      snow_intercept = min(min(100.0_wp*y, 1.0e9_wp), max(max(0.5_wp*y, 1.0e6_wp), n))
    end if
  end function snow_intercept

  pure real(wp) function snow_slope(rho, qs, ns)
    real(wp), intent(in) :: rho, qs, ns
    snow_slope = 1.0e10_wp
    if (qs > eps) snow_slope = (2.0_wp*0.069_wp*ns/(qs*rho))**(1.0_wp/3.0_wp)
  end function snow_slope

  pure real(wp) function ice_number(t, rho)
    real(wp), intent(in) :: t, rho
    ice_number = min(250.0e3_wp, 5.0_wp*exp(0.304_wp*(t0 - t)))/rho
  end function ice_number

  pure real(wp) function ice_mass(qi, ni)
    real(wp), intent(in) :: qi, ni
    ice_mass = max(1.0e-12_wp, min(qi/ni, 1.0e-9_wp))
  end function ice_mass

  pure real(wp) function sticking_efficiency(t)
    real(wp), intent(in) :: t
    sticking_efficiency = max(min(exp(0.09_wp*(t - t0)), 1.0_wp), 0.075_wp, 3.5e-3_wp*(t - (t0 - 85.0_wp)))
  end function sticking_efficiency

  ! Diffusivity of vapour, reduced by the latent heat that deposition sets free.
  pure real(wp) function deposition_factor(t, qsi)
    real(wp), intent(in) :: t, qsi
    real(wp) :: diffusivity
    diffusivity = 2.22e-5_wp*t0**(-1.94_wp)*101325.0_wp/rd*t**0.94_wp
    deposition_factor = diffusivity/(1.0_wp + ls**2/(2.4e-2_wp*rv)*diffusivity*qsi/t**2)
  end function deposition_factor

  pure real(wp) function fall_speed(mass, factor, a, b, m0)
    real(wp), intent(in) :: mass, factor, a, b, m0
    fall_speed = factor*a*(mass + m0)**b
  end function fall_speed

  ! The density in two of the ice rates, which release 2024.01 leaves out.
  pure real(wp) function ice_rate_density(rho)
    real(wp), intent(in) :: rho
#ifdef ICON_2024_01
    ice_rate_density = 1.0_wp
#else
    ice_rate_density = rho
#endif
  end function ice_rate_density

  ! ---------------------------------------------------------------- rates (kg/kg/s)
  ! dw, di and d0 are the supersaturations over water, over ice, and over water at t0.

  ! Autoconversion and accretion.
  pure real(wp) function cloud_to_rain(t, qc, qr, nc) result(rate)
    real(wp), intent(in) :: t, qc, qr, nc
    real(wp), parameter :: collision = 9.44e9_wp/(20.0_wp*2.6e-10_wp)*24.0_wp/9.0_wp
    real(wp) :: tau, phi

    rate = 0.0_wp
    if (qc > 1.0e-6_wp .and. t > thom) then
      tau = max(1.0e-30_wp, min(1.0_wp - qc/(qc + qr), 0.9_wp))
      phi = 600.0_wp*tau**0.68_wp*(1.0_wp - tau**0.68_wp)**3
      rate = collision*(qc**2/nc)**2*(1.0_wp + phi/(1.0_wp - tau)**2) + 5.25_wp*qc*qr*(tau/(tau + 5.0e-5_wp))**4
    end if
  end function cloud_to_rain

  ! Evaporation.
  pure real(wp) function rain_to_vapour(t, rho, qc, qr, dw, dt) result(rate)
    real(wp), intent(in) :: t, rho, qc, qr, dw, dt
    real(wp) :: theta

    rate = 0.0_wp
    if (qr > eps .and. dw + qc <= 0.0_wp) then
      theta = t - t0
      rate = min(1.536e-3_wp*(1.0_wp + 19.0621_wp*(qr*rho)**0.16667_wp)*(-dw)*(qr*rho)**0.55555_wp, &
                 (0.61_wp - 0.0163_wp*theta + 1.111e-4_wp*theta**2)*(-dw)/dt)
    end if
  end function rain_to_vapour

  ! Riming of snow.
  pure real(wp) function cloud_to_snow(t, qc, qs, ns, lambda) result(rate)
    real(wp), intent(in) :: t, qc, qs, ns, lambda
    rate = 0.0_wp
    if (qc > eps .and. qs > eps .and. t > thom) rate = 2.61_wp*0.9_wp*25.0_wp*ns*qc*lambda**(-3.5_wp)
  end function cloud_to_snow

  ! Riming of graupel.
  pure real(wp) function cloud_to_graupel(t, rho, qc, qg) result(rate)
    real(wp), intent(in) :: t, rho, qc, qg
    rate = 0.0_wp
    if (qc > eps .and. qg > eps .and. t > thom) rate = 4.43_wp*qc*(qg*rho)**0.94878_wp
  end function cloud_to_graupel

  ! Deposition on ice; sublimation where negative.
  pure real(wp) function vapour_to_ice(rho, qi, mi, eta, di, dt) result(rate)
    real(wp), intent(in) :: rho, qi, mi, eta, di, dt

    rate = 0.0_wp
    if (qi > eps) then
      rate = 4.0_wp*130.0_wp**(-1.0_wp/3.0_wp)*eta*ice_rate_density(rho)*qi*mi**(-0.67_wp)*di
      if (rate > 0.0_wp) then
        rate = min(rate, di/dt)
      else
        rate = max(rate, di/dt, -qi/dt)
      end if
    end if
  end function vapour_to_ice

  ! Growth by deposition, and aggregation.
  pure real(wp) function ice_to_snow(qi, mi, deposition, ns, lambda, sticking) result(rate)
    real(wp), intent(in) :: qi, mi, deposition, ns, lambda, sticking

    rate = 0.0_wp
    if (qi > eps) then
      rate = max(deposition, 0.0_wp)*(2.0_wp/3.0_wp)/((3.0e-9_wp/mi)**(2.0_wp/3.0_wp) - 1.0_wp) &
             + sticking*(1.0e-3_wp*max(qi, 0.0_wp) + qi*2.61_wp*25.0_wp*ns*lambda**(-3.5_wp))
    end if
  end function ice_to_snow

  ! Collection of ice by graupel and by rain.
  pure real(wp) function ice_to_graupel(rho, qi, qr, qg, sticking) result(rate)
    real(wp), intent(in) :: rho, qi, qr, qg, sticking

    rate = 0.0_wp
    if (qi > eps) then
      if (qg > eps) rate = sticking*qi*2.46_wp*(rho*qg)**0.94878_wp
      if (qr > eps) rate = rate + 1.72_wp*qi*(rho*qr)**(7.0_wp/8.0_wp)
    end if
  end function ice_to_graupel

  ! Heavy riming.
  pure real(wp) function snow_to_graupel(t, rho, qc, qs) result(rate)
    real(wp), intent(in) :: t, rho, qc, qs
    rate = 0.0_wp
    if (qc > eps .and. qs > eps .and. t > thom) rate = 0.5_wp*qc*(qs*rho)**(3.0_wp/4.0_wp)
  end function snow_to_graupel

  ! Immersion freezing, homogeneous freezing, and freezing on contact with ice.
  pure real(wp) function rain_to_graupel(t, rho, qc, qi, qr, qs, mi, dw, dt) result(rate)
    real(wp), intent(in) :: t, rho, qc, qi, qr, qs, mi, dw, dt

    rate = 0.0_wp
    if (qr > eps) then
      if (t <= thom) then
        rate = qr/dt
      else if (t < t0 - 2.0_wp .and. (dw + qc <= 0.0_wp .or. qr > 0.1_wp*qc)) then
        rate = (exp(0.66_wp*(t0 - 2.0_wp - t)) - 1.0_wp)*9.95e-5_wp*(qr*rho)**(7.0_wp/4.0_wp)
      end if
      if (qi > eps .and. qs > 1.0e-7_wp) then
        rate = rate + 1.24e-3_wp*(qi/mi)*(ice_rate_density(rho)*qr)**(13.0_wp/8.0_wp)
      end if
    end if
  end function rain_to_graupel

  pure real(wp) function ice_nucleation(t, qc, qi, ni, di, dt) result(rate)
    real(wp), intent(in) :: t, qc, qi, ni, di, dt

    rate = 0.0_wp
    if (qi <= eps .and. ((t < t0 - 25.0_wp .and. di > 0.0_wp) .or. (t <= t0 - 6.0_wp .and. qc > eps))) then
      rate = min(1.0e-12_wp*ni, max(di, 0.0_wp))/dt
    end if
  end function ice_nucleation

  ! Deposition on snow; sublimation or evaporation where negative.
  pure real(wp) function vapour_to_snow(t, p, rho, qs, ns, lambda, eta, deposition, dw, di, d0, dt) result(rate)
    real(wp), intent(in) :: t, p, rho, qs, ns, lambda, eta, deposition, dw, di, d0, dt

    rate = 0.0_wp
    if (qs > eps) then
      if (t < t0) then
        rate = 4.0_wp*ns*eta/rho*(1.0_wp + 0.4182_wp*sqrt(25.0_wp/1.75e-5_wp)*lambda**(-0.75_wp)) &
               *di/(lambda**2 + 1.0e-15_wp)
        if (rate > 0.0_wp) rate = min(rate, di/dt - deposition)
        if (qs <= 1.0e-7_wp) rate = min(rate, 0.0_wp)
      else if (melting(t, d0)) then
        rate = (31282.3_wp/p + 0.241897_wp)*min(0.0_wp, d0)*(qs*rho)**0.8_wp
      else
        rate = (0.28003_wp - 0.146293e-6_wp*p)*dw*(qs*rho)**0.8_wp
      end if
      rate = max(rate, -qs/dt)
    end if
  end function vapour_to_snow

  ! Deposition on graupel; sublimation or evaporation where negative.
  pure real(wp) function vapour_to_graupel(t, p, rho, qg, dw, di, d0, dt) result(rate)
    real(wp), intent(in) :: t, p, rho, qg, dw, di, d0, dt

    rate = 0.0_wp
    if (qg > eps) then
      if (t < t0) then
        rate = (0.398561_wp - 0.00152398_wp*t + 2554.99_wp/p + 2.6531e-7_wp*p)*di
      else if (melting(t, d0)) then
        rate = (0.153907_wp - 7.86703e-7_wp*p)*min(0.0_wp, d0)
      else
        rate = (0.0418521_wp - 4.7524e-8_wp*p)*dw
      end if
      rate = max(rate*(qg*rho)**0.6_wp, -qg/dt)
    end if
  end function vapour_to_graupel

  ! Melting of snow.
  pure real(wp) function snow_to_rain(t, p, rho, qs, d0) result(rate)
    real(wp), intent(in) :: t, p, rho, qs, d0

    rate = 0.0_wp
    if (qs > eps .and. t > t0 .and. melting(t, d0)) then
      rate = (79.6863_wp/p + 0.612654e-3_wp)*(t - t0 + (tx - 389.5_wp)*d0)*(qs*rho)**0.8_wp
    end if
  end function snow_to_rain

  ! Melting of graupel.
  pure real(wp) function graupel_to_rain(t, p, rho, qg, d0) result(rate)
    real(wp), intent(in) :: t, p, rho, qg, d0

    rate = 0.0_wp
    if (qg > eps .and. t > t0 .and. melting(t, d0)) then
      rate = (12.31698_wp/p + 7.39441e-5_wp)*(t - t0 + (tx - 389.5_wp)*d0)*(qg*rho)**0.6_wp
    end if
  end function graupel_to_rain

end module graupel_scheme
