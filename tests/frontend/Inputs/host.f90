! Calls the scheme of interface.f90, from the module that SCHEME names.
program host
  use grid_types
  use SCHEME, only: scheme_init, scheme_run
  implicit none
  type(grid) :: g
  real(8) :: t(5, 3), flux(5), profile(3) = [0.1d0, 0.2d0, 0.4d0]
  character(len=16) :: name
  character(len=40) :: message
  integer :: code, i

  call scheme_init(3, 0.7d0, profile, message, code)
  profile = -1
  g%n = 5
  allocate (g%dz(0:3))
  g%dz = [1, 3, 4, 9]
  t = reshape([(0.1d0*i, i = 1, 15)], shape(t))

  call scheme_run(g, 0.3d0, t, name, message, code)
  print "(i0,1x,2a)", code, name, trim(message)
  allocate (g%rain(0:5), source=2d0)
  call scheme_run(g, 0.3d0, t, name, message, code, flux=flux)
  call scheme_run(g, 0.1d0, t, name, message, code, gain=1.5d0)
  print "(es24.16)", t, flux, g%rain, g%surface%albedo

  call scheme_run(g, -2d0, t, name, message, code)
  print "(i0,1x,a)", code, message(:25)
  t(4, 2) = merge(-200, 200, command_argument_count() > 0)
  call scheme_run(g, 0.3d0, t, name, message, code)
  print "(i0,1x,a)", code, message(:7)
end program
