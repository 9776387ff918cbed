! COMPLEX values are pairs of reals.
! RUN: %same %s n=40 --common='--entry algebra' -- --schedule=none --
! RUN: %same %s n=40 --range x=-0.9:-0.1 --range y=0.2:0.7 --rtol 1e-14 --common='--entry functions' -- -- --math=fast
module waves
  implicit none
  complex(8), parameter :: water = (1.33d0, 0.01d0), media(2) = [(1d0, 2d0), (-3d0, 0.5d0)]
contains
  complex(8) function polarisability(m)
    complex(8), intent(in) :: m
    polarisability = (m*m - 1)/(m*m + 2)
  end function

  subroutine algebra(n, x, y, r)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), y(n)
    real(8), intent(out) :: r(n,5)
    complex(8) :: z, all(n)
    complex(4) :: short
    integer :: i
    do i = 1, n
      z = polarisability(cmplx(2*x(i), 2*y(i), 8) + water)
      if (x(i) > 0) z = -conjg(z)*media(1 + mod(i, 2))
      short = z
      z%im = z%im + real(short)
      all(i) = merge(z, water, y(i) > -0.5d0)
      r(i,1) = merge(1, 0, all(i) == water)
    end do
    all = all(n:1:-1)/media(2) + all**2
    r(:,2) = real(all)
    r(:,3) = aimag(all)
    all(2:) = water
    r(:,4) = all%re
    r(:,5) = all%im
  end subroutine

  subroutine functions(n, x, y, r)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), y(n)
    real(8), intent(out) :: r(n,8)
    complex(8) :: z
    integer :: i
    do i = 1, n
      z = cmplx(x(i), y(i), 8)
      r(i,1:2) = [real(sqrt(z)), aimag(sqrt(-z))]
      r(i,3:4) = [real(log(4*z - 2)), aimag(log(z))]
      r(i,5:6) = [real(exp(z)), aimag(exp(z))]
      r(i,7:8) = [abs(z**(-3)), abs(z**water)]
    end do
  end subroutine
end module
