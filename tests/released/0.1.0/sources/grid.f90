! A structured grid: a stencil through a work array, a weighting, and a reduction.
subroutine grid(nx, ny, weight, u, v, peak)
  implicit none
  integer, intent(in) :: nx, ny
  real(8), intent(in) :: weight(nx)
  real(8), intent(inout) :: u(nx, ny), v(nx, ny)
  real(8), intent(out) :: peak
  real(8) :: flux(nx, ny), row(nx)
  integer :: i, j

  do j = 2, ny
    do i = 1, nx
      flux(i,j) = u(i,j) - u(i,j-1)
    end do
  end do
  do j = 2, ny - 1
    do i = 1, nx
      v(i,j) = v(i,j) + 0.25d0*(flux(i,j+1) - flux(i,j))
    end do
  end do

  do j = 1, ny
    do i = 1, nx
      u(i,j) = u(i,j)*(exp(weight(i))/sqrt(2 + weight(i))) + j
    end do
  end do

  do j = 1, ny
    v(1,j) = 2*v(1,j)
    do i = 1, nx
      row(i) = u(i,j) + v(i,j)
      u(i,j) = 0.5d0*row(i)
    end do
    v(nx,j) = v(nx,j) + 1
  end do

  peak = 0
  do j = 1, ny
    do i = 1, nx
      peak = max(peak, u(i,j))
    end do
  end do
end subroutine grid
