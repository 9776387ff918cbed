! Two steps on six blocks. Columns outside a call's range hold NaN, and unwritten results a huge value.
program host
  use, intrinsic :: ieee_arithmetic
  use captured, only: weights
  use kernel_mod, only: step
  implicit none
  real(8) :: t(16,5,6), q(8,5,3,6), edges(8,6,6)
  integer :: i, b, n

  weights = [(i, i = 1, size(weights))]
  t = reshape([(i, i = 1, size(t))], shape(t))
  q = reshape([(sin(1.0d0*i), i = 1, size(q))], shape(q))
  q(1,:,:,:) = ieee_value(1.0d0, ieee_quiet_nan)
  edges = 1.0d300
  do n = 1, 2
    !$omp parallel do
    do b = 1, 6
      call step(8, 5, 2, merge(4, 8, b == 6), 10.0d0*n, t(::2,:,b), q(:,:,:,b), edges(:,:,b))
    end do
  end do
  print '(es23.15)', sum(t)
end program
