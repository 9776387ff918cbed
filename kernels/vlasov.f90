! The velocity part of a Vlasov-Maxwell step for f(x, vx, vy): a semi-Lagrangian shift along each
! velocity axis, and then the moments. The host shifts along x, and solves for the fields.
!
! Each velocity axis has equal cells from -vmax to vmax, and is periodic, so a shift of any length
! keeps the mass. The host chooses vmax so that f is negligible there. Charge and mass are 1.
module vlasov_scheme
  use, intrinsic :: iso_fortran_env, only: wp => real64
  implicit none
  private
  public :: wp, vlasov_step, advect_vx, advect_vy, moments

  ! Lagrange interpolation through the nearest cell, and this many on each side of it.
  integer, parameter :: reach = 2

contains

  ! Accelerates f for a time dt by the force (ex + vy*bz, ey - vx*bz), first along vx.
  subroutine vlasov_step(nx, nvx, nvy, vmax, dt, ex, ey, bz, f, rho, jx, jy, f_min, f_max)
    integer, intent(in) :: nx, nvx, nvy
    real(wp), intent(in) :: vmax, dt, ex(nx), ey(nx), bz(nx)
    real(wp), intent(inout) :: f(nx,nvx,nvy)
    real(wp), intent(out) :: rho(nx), jx(nx), jy(nx), f_min, f_max
    real(wp) :: halfway(nx,nvx,nvy)

    call advect_vx(nx, nvx, nvy, vmax, dt, ex, bz, f, halfway)
    call advect_vy(nx, nvx, nvy, vmax, dt, ey, bz, halfway, f)
    call moments(nx, nvx, nvy, vmax, f, rho, jx, jy, f_min, f_max)
  end subroutine

  subroutine advect_vx(nx, nvx, nvy, vmax, dt, ex, bz, f, moved)
    integer, intent(in) :: nx, nvx, nvy
    real(wp), intent(in) :: vmax, dt, ex(nx), bz(nx), f(nx,nvx,nvy)
    real(wp), intent(out) :: moved(nx,nvx,nvy)
    real(wp) :: weight(nx,-reach:reach), total
    integer :: offset(nx), i, j, k, m, source

    do k = 1, nvy
      do i = 1, nx
        call depart((ex(i) + velocity(k, nvy, vmax)*bz(i))*dt, nvx, vmax, offset(i), weight(i,:))
      end do
      do j = 1, nvx
        do i = 1, nx
          total = 0
          source = j + offset(i)
          do m = -reach, reach
            if (source > nvx) source = source - nvx
            total = total + weight(i,m)*f(i,source,k)
            source = source + 1
          end do
          moved(i,j,k) = total
        end do
      end do
    end do
  end subroutine

  subroutine advect_vy(nx, nvx, nvy, vmax, dt, ey, bz, f, moved)
    integer, intent(in) :: nx, nvx, nvy
    real(wp), intent(in) :: vmax, dt, ey(nx), bz(nx), f(nx,nvx,nvy)
    real(wp), intent(out) :: moved(nx,nvx,nvy)
    real(wp) :: weight(nx,-reach:reach), total
    integer :: offset(nx), i, j, k, m, source

    do j = 1, nvx
      do i = 1, nx
        call depart((ey(i) - velocity(j, nvx, vmax)*bz(i))*dt, nvy, vmax, offset(i), weight(i,:))
      end do
      do k = 1, nvy
        do i = 1, nx
          total = 0
          source = k + offset(i)
          do m = -reach, reach
            if (source > nvy) source = source - nvy
            total = total + weight(i,m)*f(i,j,source)
            source = source + 1
          end do
          moved(i,j,k) = total
        end do
      end do
    end do
  end subroutine

  ! The density and the current at each x, and the extrema of f.
  subroutine moments(nx, nvx, nvy, vmax, f, rho, jx, jy, f_min, f_max)
    integer, intent(in) :: nx, nvx, nvy
    real(wp), intent(in) :: vmax, f(nx,nvx,nvy)
    real(wp), intent(out) :: rho(nx), jx(nx), jy(nx), f_min, f_max
    real(wp) :: area
    integer :: i, j, k

    rho = 0
    jx = 0
    jy = 0
    f_min = huge(f_min)
    f_max = -huge(f_max)
    do k = 1, nvy
      do j = 1, nvx
        do i = 1, nx
          rho(i) = rho(i) + f(i,j,k)
          jx(i) = jx(i) + velocity(j, nvx, vmax)*f(i,j,k)
          jy(i) = jy(i) + velocity(k, nvy, vmax)*f(i,j,k)
          f_min = min(f_min, f(i,j,k))
          f_max = max(f_max, f(i,j,k))
        end do
      end do
    end do
    area = (2*vmax/nvx)*(2*vmax/nvy)
    rho = rho*area
    jx = jx*area
    jy = jy*area
  end subroutine

  ! At the centre of one of n cells.
  pure real(wp) function velocity(cell, n, vmax)
    integer, intent(in) :: cell, n
    real(wp), intent(in) :: vmax
    velocity = (2*cell - 1 - n)*(vmax/n)
  end function

  ! For a line of n cells that gains the velocity `kick`: by how many cells, from 0 to n - 1, the
  ! first source lies above its target, and the weights of the sources.
  pure subroutine depart(kick, n, vmax, offset, weight)
    real(wp), intent(in) :: kick, vmax
    integer, intent(in) :: n
    integer, intent(out) :: offset
    real(wp), intent(out) :: weight(-reach:)
    real(wp) :: shift, fraction, above
    integer :: nearest, m, other, below

    shift = -kick*(n/(2*vmax))
    nearest = floor(shift + 0.5_wp)
    fraction = shift - nearest
    offset = modulo(nearest - reach, max(n, 1))
    do m = -reach, reach
      above = 1
      below = 1
      do other = -reach, reach
        if (other == m) cycle
        above = above*(fraction - other)
        below = below*(m - other)
      end do
      weight(m) = above/below
    end do
  end subroutine
end module
