! A Maxwellian in an electric field that is periodic in x and does not change. The field moves it
! along the velocity axes by exactly field*time, and leaves its density alone.
program vlasov_driver
  use vlasov_mod, only: vlasov_step
  use, intrinsic :: iso_fortran_env, only: wp => real64
  implicit none

  integer, parameter :: nx = 16, steps = 10
  real(wp), parameter :: pi = acos(-1.0_wp), vmax = 12, dt = 0.2_wp
  real(wp) :: x(nx), density(nx), ex(nx), ey(nx), bz(nx), coarse, fine
  integer :: cell

  x = [(2*pi*cell/nx, cell = 1, nx)]
  density = 1 + 0.3_wp*cos(x)
  ex = 0.9_wp*sin(x)
  ey = 0.3_wp - 0.7_wp*cos(x)
  bz = 0

  call accelerate(80, coarse)
  call accelerate(160, fine)
  print '(a, f5.2)', "order of the shift's error:", log(coarse/fine)/log(2.0_wp)

contains

  subroutine accelerate(nv, error)
    integer, intent(in) :: nv
    real(wp), intent(out) :: error
    real(wp), allocatable :: f(:,:,:)
    real(wp) :: mass(nx), rho(nx), jx(nx), jy(nx), f_min, f_max
    integer :: step

    allocate (f, source=maxwellian(nv, 0.0_wp))
    mass = sum(sum(f, dim=3), dim=2)*(2*vmax/nv)**2
    do step = 1, steps
      call vlasov_step(nx, nv, nv, vmax, dt, ex, ey, bz, f, rho, jx, jy, f_min, f_max)
    end do
    error = maxval(abs(f - maxwellian(nv, steps*dt)))/f_max
    print '(i0, a)', nv, " cells along each velocity axis"
    print '(a, es9.2)', "  relative drift of the mass:      ", maxval(abs(rho/mass - 1))
    print '(a, es9.2)', "  error of the mean velocity:      ", &
      max(maxval(abs(jx/rho - ex*steps*dt)), maxval(abs(jy/rho - ey*steps*dt)))
    print '(a, es9.2)', "  error against the shifted shape: ", error
  end subroutine

  function maxwellian(nv, time) result(f)
    integer, intent(in) :: nv
    real(wp), intent(in) :: time
    real(wp), allocatable :: f(:,:,:)
    real(wp) :: v(nv)
    integer :: j, k

    allocate (f(nx,nv,nv))
    v = [((2*j - 1 - nv)*vmax/nv, j = 1, nv)]
    do concurrent (k=1:nv, j=1:nv)
      f(:,j,k) = density/(2*pi)*exp(-((v(j) - ex*time)**2 + (v(k) - ey*time)**2)/2)
    end do
  end function
end program
