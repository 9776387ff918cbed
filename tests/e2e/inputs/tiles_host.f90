program host
  use kernel_mod, only: step
  implicit none
  real(8) :: t(30,3), q(30,3,2), mask(30), spare(30,4), zeroed(30,2)
  integer :: i, errflg

  t = reshape([(i, i = 1, size(t))], shape(t))
  q = reshape([(sin(1.0d0*i), i = 1, size(q))], shape(q))
  spare = reshape([(-i, i = 1, size(spare))], shape(spare))
  mask = 1
  zeroed = 7
  do i = 1, 30, 5
    call step(i, i + 4, 3, t(i:i+4,:), q(i:i+4,:,:), mask(i:i+4), spare(i:i+4,:), zeroed(i:i+4,:), errflg)
  end do
end program
