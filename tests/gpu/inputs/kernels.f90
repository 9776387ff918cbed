! Kernels of one signature, whose columns are independent or not for different reasons.
! In each, a level depends on the one above, so only the columns could be cut.
module kernels
  implicit none
  integer, parameter :: wp = kind(1.0d0)
contains

  subroutine local_array(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(n,m)
    real(wp), intent(in) :: b(n,m)
    real(wp) :: carried(n)
    integer :: i, k
    if (n < 1) return
    carried = 0
    do k = 1, m
      do i = 1, n
        carried(i) = carried(i)/2 + b(i,k)
        a(i,k) = a(i,k) + carried(i)
      end do
    end do
  end subroutine

  ! Its columns are the second dimension, and their number is an extent.
  subroutine levels_first(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(:,:)
    real(wp), intent(in) :: b(:,:)
    integer :: i, k
    do i = 1, size(a, 2)
      do k = 2, n
        a(k,i) = a(k-1,i)/2 + b(k,i)
      end do
    end do
  end subroutine

  subroutine pointwise(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(n,m)
    real(wp), intent(in) :: b(n,m)
    a = a*b
  end subroutine

  subroutine checked(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(n,m)
    real(wp), intent(in) :: b(n,m)
    integer :: i, k
    do i = 1, n
      do k = 2, m
        if (b(i,k) < 0) error stop "b is negative"
        a(i,k) = a(i,k-1)/2 + b(i,k)
      end do
    end do
  end subroutine

  subroutine numbered(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(n,m)
    real(wp), intent(in) :: b(n,m)
    integer :: i, k
    do i = 1, n
      do k = 2, m
        a(i,k) = a(i,k-1)/2 + b(i,k)*i
      end do
    end do
  end subroutine

  subroutine counted(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(n,m)
    real(wp), intent(in) :: b(n,m)
    integer :: i, k
    do i = 1, n
      do k = 2, m
        a(i,k) = a(i,k-1)/2 + b(i,k)/n
      end do
    end do
  end subroutine

  subroutine neighbours(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(n,m)
    real(wp), intent(in) :: b(n,m)
    integer :: i, k
    do i = 1, n
      do k = 2, m
        a(i,k) = a(i,k-1)/2 + b(i,k) - b(max(i - 1, 1),k)
      end do
    end do
  end subroutine

  subroutine normalised(n, m, a, b)
    integer, intent(in) :: n, m
    real(wp), intent(inout) :: a(n,m)
    real(wp), intent(in) :: b(n,m)
    real(wp) :: peak
    integer :: i, k
    peak = 0
    do i = 1, n
      peak = max(peak, b(i,1))
    end do
    do i = 1, n
      do k = 2, m
        a(i,k) = a(i,k-1)/2 + b(i,k)/peak
      end do
    end do
  end subroutine
end module
