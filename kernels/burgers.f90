! One Runge-Kutta stage of the vector inviscid Burgers equation with passive scalars,
!   du/dt + div(u u/2) = 0,   dq/dt + div(q u) = 0,
! on a batch of mesh blocks: WENO5 reconstruction, HLL fluxes and their divergence. It follows the
! description of the Parthenon-VIBE benchmark. The host owns the mesh, and fills the ghost cells.
module burgers_scheme
  use, intrinsic :: iso_fortran_env, only: wp => real64
  implicit none
  private
  public :: wp, nghost, nvelocity, nvar, burgers_stage

  integer, parameter :: nghost = 4
  ! The variables are the velocity's components, and then the scalars.
  integer, parameter :: nvelocity = 3, nscalar = 8, nvar = nvelocity + nscalar

contains

  ! unew = keep*u0 + (1 - keep)*(u - dt*div(flux(u))), in each block's own cells. Heun's method is
  ! a stage with keep = 0 and u = u0, and then one with keep = 1/2 and u from the first.
  subroutine burgers_stage(nx, ny, nz, nblocks, dt, keep, width, u0, u, unew, dt_limit)
    integer, intent(in) :: nx, ny, nz, nblocks
    real(wp), intent(in) :: dt, keep
    real(wp), intent(in) :: width(nblocks)  ! of each block's cubic cells
    real(wp), dimension(1-nghost:nx+nghost, 1-nghost:ny+nghost, 1-nghost:nz+nghost, nvar, nblocks) &
      :: u0, u, unew
    intent(in) :: u0, u
    intent(inout) :: unew
    real(wp), intent(out) :: dt_limit  ! the step at which unew has a Courant number of 1

    ! Element (i,j,k) belongs to the lower face of that cell.
    real(wp), dimension(1-nghost:nx+nghost, 1-nghost:ny+nghost, 1-nghost:nz+nghost, nvar, nblocks) &
      :: left_x, right_x, flux_x, left_y, right_y, flux_y, left_z, right_z, flux_z

    call reconstruct(1, 0, 0, left_x, right_x)
    call reconstruct(0, 1, 0, left_y, right_y)
    call reconstruct(0, 0, 1, left_z, right_z)
    call solve_faces(1, 0, 0, left_x, right_x, flux_x)
    call solve_faces(0, 1, 0, left_y, right_y, flux_y)
    call solve_faces(0, 0, 1, left_z, right_z, flux_z)
    call update()
    call limit_step()

  contains

    ! The states on both sides of each face that is normal to the axis (di,dj,dk).
    subroutine reconstruct(di, dj, dk, left, right)
      integer, intent(in) :: di, dj, dk
      real(wp), intent(out), dimension(1-nghost:nx+nghost, 1-nghost:ny+nghost, 1-nghost:nz+nghost, &
                                       nvar, nblocks) :: left, right
      integer :: b, k, j, v, i

      do b = 1, nblocks
        do k = 1 - dk, nz + dk
          do j = 1 - dj, ny + dj
            do v = 1, nvar
              do i = 1 - di, nx + di
                call weno5(u(i-2*di,j-2*dj,k-2*dk,v,b), u(i-di,j-dj,k-dk,v,b), u(i,j,k,v,b), &
                           u(i+di,j+dj,k+dk,v,b), u(i+2*di,j+2*dj,k+2*dk,v,b), &
                           right(i,j,k,v,b), left(i+di,j+dj,k+dk,v,b))
              end do
            end do
          end do
        end do
      end do
    end subroutine

    subroutine solve_faces(di, dj, dk, left, right, flux)
      integer, intent(in) :: di, dj, dk
      real(wp), dimension(1-nghost:nx+nghost, 1-nghost:ny+nghost, 1-nghost:nz+nghost, nvar, &
                          nblocks) :: left, right, flux
      intent(in) :: left, right
      intent(out) :: flux
      integer :: normal, b, k, j, v, i

      normal = di + 2*dj + 3*dk
      do b = 1, nblocks
        do k = 1, nz + dk
          do j = 1, ny + dj
            do v = 1, nvar
              do i = 1, nx + di
                flux(i,j,k,v,b) = hll(left(i,j,k,v,b), right(i,j,k,v,b), left(i,j,k,normal,b), &
                                      right(i,j,k,normal,b))*merge(0.5_wp, 1.0_wp, v <= nvelocity)
              end do
            end do
          end do
        end do
      end do
    end subroutine

    subroutine update()
      real(wp) :: outflow
      integer :: b, k, j, v, i

      do b = 1, nblocks
        do k = 1, nz
          do j = 1, ny
            do v = 1, nvar
              do i = 1, nx
                outflow = (flux_x(i+1,j,k,v,b) - flux_x(i,j,k,v,b)) &
                        + (flux_y(i,j+1,k,v,b) - flux_y(i,j,k,v,b)) &
                        + (flux_z(i,j,k+1,v,b) - flux_z(i,j,k,v,b))
                unew(i,j,k,v,b) = keep*u0(i,j,k,v,b) &
                                + (1 - keep)*(u(i,j,k,v,b) - dt/width(b)*outflow)
              end do
            end do
          end do
        end do
      end do
    end subroutine

    subroutine limit_step()
      real(wp) :: speed
      integer :: b, k, j, i

      dt_limit = huge(dt_limit)
      do b = 1, nblocks
        do k = 1, nz
          do j = 1, ny
            do i = 1, nx
              speed = (abs(unew(i,j,k,1,b)) + abs(unew(i,j,k,2,b))) + abs(unew(i,j,k,3,b))
              dt_limit = min(dt_limit, width(b)/max(speed, 1.0e-30_wp))
            end do
          end do
        end do
      end do
    end subroutine
  end subroutine

  ! Jiang and Shu's values at the two faces of the middle one of five cells.
  pure subroutine weno5(a, b, c, d, e, lower, upper)
    real(wp), intent(in) :: a, b, c, d, e
    real(wp), intent(out) :: lower, upper
    real(wp), parameter :: eps = 1.0e-6_wp, curvature = 13.0_wp/12.0_wp
    real(wp) :: w1, w2, w3

    w1 = 1/(eps + curvature*(a - 2*b + c)**2 + 0.25_wp*(a - 4*b + 3*c)**2)**2
    w2 = 6/(eps + curvature*(b - 2*c + d)**2 + 0.25_wp*(b - d)**2)**2
    w3 = 1/(eps + curvature*(c - 2*d + e)**2 + 0.25_wp*(3*c - 4*d + e)**2)**2
    lower = (3*w1*(5*b - a + 2*c) + w2*(2*b + 5*c - d) + w3*(11*c - 7*d + 2*e)) &
            /(6*(3*w1 + w2 + w3))
    upper = (w1*(2*a - 7*b + 11*c) + w2*(5*c - b + 2*d) + 3*w3*(2*c + 5*d - e)) &
            /(6*(w1 + w2 + 3*w3))
  end subroutine

  ! The flux of q that the normal velocity u carries through a face. It is 0 where u is.
  pure real(wp) function hll(q_left, q_right, u_left, u_right)
    real(wp), intent(in) :: q_left, q_right, u_left, u_right
    real(wp) :: slow, fast

    slow = min(u_left, u_right, 0.0_wp)
    fast = max(u_left, u_right, 0.0_wp)
    hll = (fast*(u_left - slow)*q_left + slow*(fast - u_right)*q_right)/max(fast - slow, 1.0e-30_wp)
  end function
end module
