! Array syntax, with any bounds and strides, where the two sides may overlap.
! RUN: %same %s n=11 m=6 j=2 --shape c=11x6 --range pick=1:11 -- --schedule=none --
! RUN: %same %s n=3 m=2 j=1 --shape c=3x2 --range pick=1:3 -- --schedule=none
! RUN: %opt %s | FileCheck %s
module syntax
  implicit none
contains
  subroutine arrays(n, m, j, a, b, c, pick, r, bounds)
    integer, intent(in) :: n, m, j, pick(n)
    real(8), intent(inout) :: a(0:n), b(-2:n-3, m), c(2:, 0:)
    real(8), intent(out) :: r(n, 10)
    integer, intent(out) :: bounds(8)
    real(8) :: s(m, n), v(3)
    integer :: i, k

    ! The loop has the section's own range, and an element that stays in place needs no copy.
    ! CHECK:     sdf.map "r.1" %[[I:[a-z0-9_]+]] = %c2 to
    ! CHECK-NOT: sdf.transient "tmp"
    ! CHECK:     sdf.write {{.*}}, %r[%[[I]], %c1]
    r(2:n, 1) = r(2:n, 1)*0 + a(1:n-1)
    r(1, 1) = a(0)

    a(1:n) = a(0:n-1)
    a(0:n-1) = a(1:n) + a(0)
    a = a(n:0:-1)
    a(::2) = a(::2)/a(1)
    b(:, j) = b(:, 1)*2
    b(:, 2:m) = b(:, 1:m-1) - b(:, 2:m)
    c(3:, :) = c(:n, :) + 1
    c(2, 0) = c(n+1, m-1)
    r(:, 2) = a(pick)
    r(:, 3) = [(0.5d0*i, i = 1, n)]
    a([3, 1, 2]) = [a(1:2), a(0)]
    v = [a(1), b(0, 1), 2d0]
    v = v([3, 1, 2])
    r(:, 4) = v(1) - v(2)*v(3)
    s = transpose(b)
    r(:, 5) = s(j, :) + twice(a(1:n))
    r(:, 6) = merge(a(1:), b(:, 1), a(1:) > 0)
    r(:, 7) = ramp(n, a(2))

    r(:, 8:10) = 0
    where (a(1:) > 0)
      r(:, 8) = sqrt(a(1:))
      a(1:) = -a(1:)
      where (b(:, 1) > 0) r(:, 9) = 1
    elsewhere (b(:, 2) < 0)
      r(:, 8) = sum(b)
    elsewhere
      r(:, 9) = r(n:1:-1, 9) + 2
    end where

    forall (i = 1:n, k = 1:m, b(i-3, k) > 0) c(i+1, k-1) = c(i+1, k-1) + i*k
    do concurrent (i = 1:n, k = 9:10, i /= 2)
      r(i, k) = r(i, k) + i - k
    end do
    associate (top => b(:, 1), gain => a(1)*3)
      top(2) = top(1)*gain
    end associate
    bounds = [lbound(a), ubound(a), lbound(c, 1), ubound(c, 2), size(c), shape(b), size(a(2::3))]
  end subroutine

  elemental real(8) function twice(x)
    real(8), intent(in) :: x
    twice = 2*x
  end function

  pure function ramp(count, slope) result(values)
    integer, intent(in) :: count
    real(8), intent(in) :: slope
    real(8) :: values(count)
    integer :: i
    do i = 1, count
      values(i) = slope*i
    end do
  end function
end module
