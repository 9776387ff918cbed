! Calls Graupel through its module, as a careful model would: on part of its arrays, with signalling
! NaNs everywhere else. Reads the file named first, and writes the fields to the one named second.
program graupel_host
  use kernel_mod, only: graupel_run
  use, intrinsic :: iso_fortran_env, only: wp => real64
  implicit none
  integer :: nvec, ke, ivstart, ivend, kstart, unit
  real(wp) :: dt
  real(wp), allocatable :: f(:,:,:), s(:,:)
  character(4096) :: path

  call get_command_argument(1, path)
  open (newunit=unit, file=path, access="stream", action="read")
  read (unit) nvec, ke, ivstart, ivend, kstart, dt
  allocate (f(nvec,ke,11), s(nvec,6))
  read (unit) f, s
  close (unit)

  call graupel_run(nvec, ke, ivstart, ivend, kstart, dt, dz=f(:,:,1), p=f(:,:,2), rho=f(:,:,3), &
                   t=f(:,:,4), qv=f(:,:,5), qc=f(:,:,6), qi=f(:,:,7), qr=f(:,:,8), qs=f(:,:,9), &
                   qg=f(:,:,10), pflx=f(:,:,11), qnc=s(:,1), prr_gsp=s(:,2), pri_gsp=s(:,3), &
                   prs_gsp=s(:,4), prg_gsp=s(:,5), pre_gsp=s(:,6))

  call get_command_argument(2, path)
  open (newunit=unit, file=path, access="stream", status="replace")
  write (unit) f, s
  close (unit)
end program
