module kernels
  implicit none
contains
  subroutine settle(ncol, nlev, dt, rho, qr, fallen)
    integer, intent(in) :: ncol, nlev
    real(8), intent(in) :: dt, rho(ncol, nlev)
    real(8), intent(inout) :: qr(ncol, nlev)
    real(8), intent(out) :: fallen(ncol)
    integer :: i, k
    logical :: wet
    do i = 1, ncol
      fallen(i) = 0
    end do
    do k = 1, nlev
      do i = 1, ncol
        wet = qr(i,k) > 0
        if (wet) qr(i,k) = qr(i,k) + 0.25d0
      end do
    end do
    do k = 1, nlev
      do i = 1, ncol
        fallen(i) = fallen(i) + dt*rho(i,k)*qr(i,k)
      end do
    end do
  end subroutine

  subroutine skewed(n, m, a)
    integer :: n, m, i, k
    real(8) :: a(n, m)
    do k = 1, m - 1
      do i = 2, n
        a(i,k) = a(i-1,k+1)
      end do
    end do
  end subroutine

  subroutine mixed(big, small, flag, counts, marks, total)
    integer(8), intent(in) :: big
    real(4), intent(in) :: small
    logical, intent(in) :: flag, marks(:)
    integer, intent(inout) :: counts(:)
    real(8), intent(out) :: total
    if (small < 0) error stop 'small is negative'
    where (marks) counts = counts + 1
    total = merge(real(big, 8), real(small, 8), flag)
  end subroutine
end module
