! A model that has changed its USE line. It does not build the module `scheme`.
program host
  use scheme_types
  use physics_mod
  implicit none
  type(state) :: air
  type(physics_context) :: context
  real(8) :: rise(3)
  character(60) :: message
  integer :: code, status, i

  air%heat = reshape([(dble(i), i = 0, 11)], [3, 4])
  call scheme_init(1.5d0)
  call scheme_run(2d0, air, rise, errmsg=message, errflg=code)
  call show()
  call scheme_run(4d0, air, rise, [1d0, 2d0, 3d0], message, code)
  call show()

  call physics_create(context)
  call scheme_init(factor=3d0)
  call scheme_run_reserve(1d0, air, rise, errmsg=message, errflg=code, context=context, &
                          status=status)
  print '(a, i0)', 'reserved: ', status
  call scheme_run_ctx(1d0, air, rise, errmsg=message, errflg=code, context=context, status=status)
  call show()

  call scheme_run(-1d0, air, rise, errmsg=message, errflg=code)
  print '(i0, 1x, a)', code, trim(message)
  air%heat(2,2) = -1
  call scheme_run_ctx(1d0, air, rise, errmsg=message, errflg=code, context=context, status=status)
  print '(a, i0, 1x, l1)', 'stopped: ', status, index(physics_error(context), 'negative heat') > 0
  call physics_release(context)
  call physics_destroy(context)
contains
  subroutine show()
    print '(i0, " [", a, "]", 3f12.6)', code, trim(message), rise(3), air%heat(1,1), air%heat(3,4)
  end subroutine
end program
