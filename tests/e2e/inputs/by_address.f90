! graupel_run for a C caller that passes addresses.
subroutine graupel_by_address(nvec, ke, ivstart, ivend, kstart, dt, dz, t, p, rho, qv, qc, qi, qr, qs, qg, qnc, &
                              prr_gsp, pri_gsp, prs_gsp, prg_gsp, pflx, pre_gsp) bind(c)
  use graupel_scheme, only: wp, graupel_run
  implicit none
  integer :: nvec, ke, ivstart, ivend, kstart
  real(wp) :: dt
  real(wp), dimension(nvec, ke) :: dz, t, p, rho, qv, qc, qi, qr, qs, qg, pflx
  real(wp), dimension(nvec) :: qnc, prr_gsp, pri_gsp, prs_gsp, prg_gsp, pre_gsp

  call graupel_run(nvec, ke, ivstart, ivend, kstart, dt, dz, t, p, rho, qv, qc, qi, qr, qs, qg, qnc, &
                   prr_gsp, pri_gsp, prs_gsp, prg_gsp, pflx, pre_gsp)
end subroutine graupel_by_address
