! A host model laid out as ICON is: fields of (nproma, nlev, nblks), all tracers in one array, and
! an OpenMP loop over the blocks, of which the last is short. Only the USE line knows the library.
program model
#ifdef ORIGINAL
  use graupel_scheme, only: graupel_run
#else
  use microphysics_mod, only: graupel_run
#endif
  use, intrinsic :: iso_fortran_env, only: wp => real64
  implicit none

  integer, parameter :: ncells = 1000, nproma = 32, nlev = 60, nsteps = 20
  integer, parameter :: nblks = ceiling(real(ncells)/nproma), npromz = ncells - (nblks - 1)*nproma
  integer, parameter :: iqv = 1, iqc = 2, iqi = 3, iqr = 4, iqs = 5, iqg = 6
  real(wp), parameter :: dt = 30, thickness = 250

  real(wp), allocatable, dimension(:,:,:) :: dz, t, p, rho, pflx, flux
  real(wp), allocatable :: q(:,:,:,:), qnc(:)
  real(wp) :: fallen
  integer :: step, jb, jce

  allocate (dz(nproma,nlev,nblks), source=thickness)
  allocate (t, p, rho, pflx, source=0*dz)
  allocate (q(nproma,nlev,nblks,6), flux(nproma,nblks,5), source=0.0_wp)
  allocate (qnc(nproma), source=2.0e8_wp)
  call make_clouds()
  call report("water at the start", water())

  fallen = 0
  do step = 1, nsteps
    !$omp parallel do private(jce) schedule(dynamic)
    do jb = 1, nblks
      jce = merge(npromz, nproma, jb == nblks)
      call graupel_run(nproma, nlev, 1, jce, 1, dt, dz(:,:,jb), t(:,:,jb), p(:,:,jb), rho(:,:,jb), &
                       q(:,:,jb,iqv), q(:,:,jb,iqc), q(:,:,jb,iqi), q(:,:,jb,iqr), q(:,:,jb,iqs), &
                       q(:,:,jb,iqg), qnc, flux(:,jb,1), flux(:,jb,2), flux(:,jb,3), flux(:,jb,4), &
                       pflx(:,:,jb), flux(:,jb,5))
    end do
    fallen = fallen + dt*sum(flux(:,:,1:4))/ncells
  end do
  call report("water at the end", water())
  call report("precipitation", fallen)

contains

  ! A standard atmosphere, with a deep cloud in some of its columns. The padding stays empty.
  subroutine make_clouds()
    real(wp) :: z, cloud
    integer :: cell, jc, jk, blk

    do cell = 1, ncells
      blk = (cell - 1)/nproma + 1
      jc = cell - (blk - 1)*nproma
      do jk = 1, nlev
        z = (nlev - jk + 0.5_wp)*thickness
        cloud = max(0.0_wp, sin(cell/40.0_wp))*max(0.0_wp, 1 - ((z - 4500)/4000)**2)
        t(jc,jk,blk) = max(216.0_wp, 292 - 0.0065_wp*z)
        p(jc,jk,blk) = 1.0e5_wp*exp(-z/7800)
        rho(jc,jk,blk) = p(jc,jk,blk)/(287*t(jc,jk,blk))
        q(jc,jk,blk,iqv) = 0.011_wp*exp(-z/2200)
        q(jc,jk,blk,iqc) = 2.0e-3_wp*cloud
        q(jc,jk,blk,merge(iqr, iqs, t(jc,jk,blk) > 273)) = 1.0e-3_wp*cloud
      end do
    end do
  end subroutine

  real(wp) function water()
    water = sum(rho*dz*sum(q, dim=4))/ncells
  end function

  subroutine report(what, amount)
    character(*), intent(in) :: what
    real(wp), intent(in) :: amount
    print '(a, t20, f18.13, a)', what, amount, " kg/m2"
  end subroutine
end program
