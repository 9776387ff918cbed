! Calls `leaving` of in_range.f90 on blocks without points.
program empty_host
  use kernel_mod, only: leaving
  implicit none
  call try(0, 5)
  call try(5, 0)
  call try(0, 0)
  call try(-2, 5)
  call try(5, -1)
  print '(a)', 'passed'
contains
  subroutine try(n, m)
    integer, intent(in) :: n, m
    real(8) :: a(n,m), b(n,m), short(n,m), levels(m), columns(n), nothing(0)
    levels = 1
    columns = 1
    call leaving(n, m, a, b, short, levels, columns, nothing)
    if (any(levels /= 1) .or. any(columns /= 1)) error stop 'an array has changed'
  end subroutine
end program
