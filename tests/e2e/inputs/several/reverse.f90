! Reverses and scales each wanted column, through a local that gfortran would make static.
module reversal
  use kinds
  implicit none
contains
  subroutine reverse(n, factor, wanted, a)
    integer, intent(in) :: n
    real(wp), intent(in) :: factor
    logical, intent(in) :: wanted(:)
    real(wp), intent(inout) :: a(:,:)
    real(wp) :: held(20000)
    integer :: i, j
    do j = 1, size(a, 2)
      if (.not. wanted(j)) cycle
      do i = 1, n
        held(i) = a(n + 1 - i, j)
      end do
      do i = 1, n
        a(i,j) = factor*held(i)
      end do
    end do
  end subroutine
end module
