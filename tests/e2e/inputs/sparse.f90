! Simple enough for its operations, bytes and lanes to be counted by hand.
subroutine sparse(ncol, nlev, x, y, total)
  implicit none
  integer, intent(in) :: ncol, nlev
  real(8), intent(in) :: x(:,:)
  real(8), intent(inout) :: y(:,:)
  real(8), intent(out) :: total(:)
  integer :: i, k

  do k = 1, nlev
    do i = 1, ncol
      if (x(i,k) > 0.0d0) y(i,k) = exp(x(i,k))*y(i,k) + x(i,k)
    end do
  end do

  do i = 1, ncol
    total(i) = 0.0d0
    do k = 1, nlev
      if (x(i,k) > 0.0d0) total(i) = total(i) + log(x(i,k))
    end do
  end do
end subroutine sparse
