! A model in blocks of columns, of which the last is short. Porting changes one USE line.
program model
  use kinds, only: wp
  use warm_rain, only: warm_rain_init
#ifdef PORTED
  use rain_mod, only: warm_rain_run
#else
  use warm_rain, only: warm_rain_run
#endif
  implicit none

  integer, parameter :: columns = 1000, nproma = 64, nlev = 40, steps = 10
  integer, parameter :: blocks = ceiling(real(columns)/nproma)
  real(wp), parameter :: dt = 60
  real(wp), allocatable, dimension(:,:,:) :: mass, p, t, qv, qc, flux
  real(wp) :: z, fallen
  integer :: unit, step, block, last, i, k

  open (newunit=unit, file="rain.nml", action="read")
  call warm_rain_init(unit)
  close (unit)

  allocate (mass(nproma,nlev,blocks), flux(nproma,nlev+1,blocks), source=0.0_wp)
  allocate (p, t, qv, qc, source=mass)
  do concurrent (i = 1:nproma, k = 1:nlev, block = 1:blocks)
    z = 250*(nlev - k + 0.5_wp)
    t(i,k,block) = 293 - 0.0065_wp*z
    p(i,k,block) = 1.0e5_wp*exp(-z/7800)
    mass(i,k,block) = 250*p(i,k,block)/(287*t(i,k,block))
    qv(i,k,block) = 0.0135_wp*exp(-z/2900)
    qc(i,k,block) = 2.0e-3_wp*max(0.0_wp, sin((i + nproma*block)/40.0_wp) - ((z - 3000)/2000)**2)
  end do

  fallen = 0
  do step = 1, steps
    !$omp parallel do private(last) reduction(+:fallen)
    do block = 1, blocks
      last = min(nproma, columns - (block - 1)*nproma)
      call warm_rain_run(nproma, nlev, last, dt, mass(:,:,block), p(:,:,block), t(:,:,block), &
                         qv(:,:,block), qc(:,:,block), flux(:,:,block))
      fallen = fallen + dt*sum(flux(1:last,nlev+1,block))/columns
    end do
  end do
  print '(a, f12.9, a)', "rain: ", fallen, " mm"
end program
