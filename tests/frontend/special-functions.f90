! GAMMA, LOG_GAMMA and HYPOT stay within the bounds that docs/numerics.md gives.
! RUN: %same %s n=20000 --common='--entry positive' --range x=0:12 --rtol 1.2e-15 -- --schedule=none -- --math=fast
! RUN: %same %s n=20000 --common='--entry positive' --range x=12:171 --rtol 4e-15 --
! RUN: %same %s n=20000 --common='--entry negative' --range x=-170:0 --rtol 4e-15 --
! RUN: %same %s n=4000 --common='--entry lengths' --range e=-1000:1000 --rtol 4e-16 -- -- --math=fast
! RUN: %same %s n=23 --common='--entry exact' --
! RUN: %same %s n=23 --left='--entry products --emit=baseline' -- --entry factorials
! RUN: %same %s n=4000 --common='--entry single' --range x=0.01:30 --rtol 6e-7 --
!
! The steps for an argument that does not change run once.
! RUN: %opt %s --entry invariant --schedule=auto | FileCheck %s --implicit-check-not=scf.while
! CHECK: scf.while
! CHECK: sdf.map
module special
  implicit none
contains
  subroutine positive(n, x, whole, logarithm)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    real(8), intent(out) :: whole(n), logarithm(n)
    whole = gamma(x)
    logarithm = log_gamma(x)
  end subroutine

  ! LOG_GAMMA has zeros below -2, where only its absolute error is small.
  subroutine negative(n, x, whole, logarithm)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    real(8), intent(out) :: whole(n), logarithm(n)
    whole = gamma(x)
    logarithm = 1 + abs(log_gamma(x))
  end subroutine

  subroutine lengths(n, x, y, e, length)
    integer, intent(in) :: n, e(n)
    real(8), intent(in) :: x(n), y(n)
    real(8), intent(out) :: length(n)
    length = hypot(x*2d0**e, y*2d0**e)
  end subroutine

  subroutine exact(n, length, ends)
    integer, intent(in) :: n
    real(8), intent(out) :: length(n)
    logical, intent(out) :: ends(5)
    real(8) :: zero
    integer :: i
    do i = 1, n
      length(i) = hypot(5d0*i, 12d0*i)
    end do
    zero = n - 23
    ends = [gamma(zero) > huge(zero), isnan(gamma(zero - 3)), gamma(zero + 1d9) > huge(zero), &
            log_gamma(zero + 2) == 0, log_gamma(zero - 40) > huge(zero)]
  end subroutine

  ! The C library's GAMMA is not exact, so these are compared with products.
  subroutine factorials(n, r)
    integer, intent(in) :: n
    real(8), intent(out) :: r(n)
    integer :: i
    do i = 1, n
      r(i) = gamma(real(i, 8))
    end do
  end subroutine

  subroutine products(n, r)
    integer, intent(in) :: n
    real(8), intent(out) :: r(n)
    integer :: i
    r(1) = 1
    do i = 2, n
      r(i) = r(i - 1)*(i - 1)
    end do
  end subroutine

  subroutine single(n, x, r)
    integer, intent(in) :: n
    real(4), intent(in) :: x(n)
    real(4), intent(out) :: r(n,3)
    r(:,1) = gamma(x)
    r(:,2) = log_gamma(x)
    r(:,3) = hypot(x, 3e30)
  end subroutine

  subroutine scale_by(w, moments)
    real(8), intent(inout) :: w(:)
    integer, intent(in) :: moments
    w = w*gamma(real(moments, 8))
  end subroutine

  subroutine invariant(w)
    real(8), intent(inout) :: w(:)
    call scale_by(w, 5)
  end subroutine
end module
