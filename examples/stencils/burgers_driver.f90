! Burgers' equation on a periodic mesh of blocks. The driver owns the two stage registers and fills
! the ghost cells; the library computes the stages.
program burgers_driver
  use burgers_mod, only: burgers_stage
  use, intrinsic :: iso_fortran_env, only: wp => real64
  implicit none

  integer, parameter :: nghost = 4, nvelocity = 3, nvar = 11
  real(wp), parameter :: pi = acos(-1.0_wp)
  ! The smooth wave is u = mean + amplitude*sin(2 pi x), which breaks at t = 0.8.
  real(wp), parameter :: mean = 1, amplitude = 0.2_wp, wave_time = 0.05_wp

  integer :: cells(3), blocks(3)  ! of a block, and of the mesh
  real(wp) :: h
  real(wp), allocatable :: u(:,:,:,:,:), stage(:,:,:,:,:), next(:,:,:,:,:), width(:)

  call show_conservation()
  ! With short steps the error is that of WENO5, and with long ones that of Heun's method.
  call show_convergence("space", 64, 2.5_wp, 0.15_wp)
  call show_convergence("time", 128, 1.0_wp, 0.48_wp)

contains

  ! A three-dimensional flow that steepens into shocks.
  subroutine show_conservation()
    real(wp) :: x(3), before(nvar), time, dt, limit
    integer :: b, i, j, k, v

    call make_mesh([8, 8, 8], [2, 2, 2])
    do concurrent (b=1:size(width), k=1:cells(3), j=1:cells(2), i=1:cells(1))
      x = 2*pi*h*(origin(b) + [i, j, k] - 0.5_wp)
      u(i,j,k,:nvelocity,b) = sin(x) + 0.5_wp*cos(cshift(x, 1))
      u(i,j,k,nvelocity+1:,b) = [(2 + sin(x(1) + v)*cos(x(2) - v*x(3)), v = 1, nvar - nvelocity)]
    end do
    before = totals()
    time = 0
    limit = h/4.5_wp
    do while (time < 0.5_wp)
      dt = 0.4_wp*limit
      call step(dt, limit)
      time = time + dt
    end do
    associate (drift => abs(totals() - before))
      print '(a, es9.2)', "largest relative drift of a scalar's total:", &
        maxval(drift(nvelocity+1:)/before(nvelocity+1:))
    end associate
  end subroutine

  ! A wave along each axis in turn, on n and 2n cells, with a step that shrinks as h**power.
  subroutine show_convergence(what, n, power, courant)
    character(*), intent(in) :: what
    integer, intent(in) :: n
    real(wp), intent(in) :: power, courant
    real(wp) :: coarse, fine
    integer :: axis

    do axis = 1, 3
      coarse = wave_error(axis, n, power, courant)
      fine = wave_error(axis, 2*n, power, courant)
      print '(3a, i0, a, f5.2, a, es9.2)', "order in ", what, " along axis ", axis, ":", &
        log(coarse/fine)/log(2.0_wp), ", error", fine
    end do
  end subroutine

  ! The mean error of the velocity and of the last scalar, on n cells.
  real(wp) function wave_error(axis, n, power, courant)
    integer, intent(in) :: axis, n
    real(wp), intent(in) :: power, courant
    real(wp), allocatable :: exact(:,:,:,:,:)
    real(wp) :: limit
    integer :: steps, s

    call make_mesh(merge(8, 1, [1, 2, 3] == axis), merge(n/8, 1, [1, 2, 3] == axis))
    call set_wave(axis, wave_time)
    allocate (exact, source=u)
    call set_wave(axis, 0.0_wp)
    steps = nint(wave_time*(mean + amplitude)/(courant/32*(32*h)**power))
    do s = 1, steps
      call step(wave_time/steps, limit)
    end do
    wave_error = sum(abs(u(1:cells(1),1:cells(2),1:cells(3),[axis, nvar],:) &
                         - exact(1:cells(1),1:cells(2),1:cells(3),[axis, nvar],:)))/(2*n)
  end function

  ! The exact cell averages. A scalar that starts as 1 is compressed between the characteristics.
  subroutine set_wave(axis, time)
    integer, intent(in) :: axis
    real(wp), intent(in) :: time
    real(wp), parameter :: node(3) = 0.5_wp + sqrt(0.15_wp)*[-1, 0, 1], share(3) = [5, 8, 5]/18.0_wp
    real(wp) :: x(3), start(3)
    integer :: b, cell, at(3), corner(3), sweep

    do b = 1, size(width)
      corner = origin(b)
      do cell = 1, cells(axis)
        x = h*(corner(axis) + cell - 1 + node)
        start = x
        do sweep = 1, 40
          start = x - time*(mean + amplitude*sin(2*pi*start))
        end do
        at = merge(cell, 1, [1, 2, 3] == axis)
        u(at(1),at(2),at(3),axis,b) = sum(share*(mean + amplitude*sin(2*pi*start)))
        u(at(1),at(2),at(3),nvelocity+1:,b) = sum(share/(1 + time*amplitude*2*pi*cos(2*pi*start)))
      end do
    end do
  end subroutine

  subroutine make_mesh(block_shape, mesh_shape)
    integer, intent(in) :: block_shape(3), mesh_shape(3)

    cells = block_shape
    blocks = mesh_shape
    h = 1.0_wp/maxval(cells*blocks)
    width = spread(h, 1, product(blocks))
    if (allocated(u)) deallocate (u, stage, next)
    allocate (u(1-nghost:cells(1)+nghost, 1-nghost:cells(2)+nghost, 1-nghost:cells(3)+nghost, &
                nvar, size(width)), source=0.0_wp)
    allocate (stage, next, source=u)
  end subroutine

  ! One step of Heun's method. `limit` is the longest stable next step.
  subroutine step(dt, limit)
    real(wp), intent(in) :: dt
    real(wp), intent(out) :: limit
    real(wp), allocatable :: spare(:,:,:,:,:)

    call fill_ghosts(u)
    call burgers_stage(cells(1), cells(2), cells(3), size(width), dt, 0.0_wp, width, u, u, stage, limit)
    call fill_ghosts(stage)
    call burgers_stage(cells(1), cells(2), cells(3), size(width), dt, 0.5_wp, width, u, stage, next, limit)
    call move_alloc(u, spare)
    call move_alloc(next, u)
    call move_alloc(spare, next)
  end subroutine

  ! The stencil reaches along the axes only, so edges and corners stay as they are.
  subroutine fill_ghosts(field)
    real(wp), intent(inout) :: field(1-nghost:,1-nghost:,1-nghost:,:,:)
    integer :: b, axis, layer, place(3), owner, inner

    associate (nx => cells(1), ny => cells(2), nz => cells(3))
      do b = 1, size(width)
        do axis = 1, 3
          do layer = 1 - nghost, cells(axis) + nghost
            if (layer >= 1 .and. layer <= cells(axis)) cycle
            place = origin(b)
            place(axis) = modulo(place(axis) + layer - 1, cells(axis)*blocks(axis))
            inner = mod(place(axis), cells(axis)) + 1
            owner = 1 + sum(place/cells*[1, blocks(1), blocks(1)*blocks(2)])
            if (axis == 1) field(layer,1:ny,1:nz,:,b) = field(inner,1:ny,1:nz,:,owner)
            if (axis == 2) field(1:nx,layer,1:nz,:,b) = field(1:nx,inner,1:nz,:,owner)
            if (axis == 3) field(1:nx,1:ny,layer,:,b) = field(1:nx,1:ny,inner,:,owner)
          end do
        end do
      end do
    end associate
  end subroutine

  ! The number of cells that lie before the block, along each axis.
  pure function origin(b)
    integer, intent(in) :: b
    integer :: origin(3)
    origin = cells*mod((b - 1)/[1, blocks(1), blocks(1)*blocks(2)], blocks)
  end function

  function totals()
    real(wp) :: totals(nvar)
    integer :: v
    totals = [(sum(u(1:cells(1),1:cells(2),1:cells(3),v,:)), v = 1, nvar)]
  end function
end program
