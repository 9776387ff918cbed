! Elemental intrinsics and mixed kinds, then those that take whole arrays.
! RUN: %same %s n=67 --range j=-9:9 --range x=-3:3 --rtol 1e-15 --common='--entry elementals' \
! RUN:   -- --schedule=none --
! RUN: %same %s n=13 m=4 --range j=-9:9 --common='--entry reductions' \
! RUN:   --left="--emit=baseline --fc='gfortran -O0 -ffp-contract=off -ffrontend-optimize'" \
! RUN:   -- --schedule=none --
subroutine elementals(n, x, y, single, j, long, r, whole)
  implicit none
  integer, intent(in) :: n, j(n)
  real(8), intent(in) :: x(n), y(n)
  real(4), intent(inout) :: single(n)
  integer(8), intent(inout) :: long(n)
  real(8), intent(out) :: r(n, 16)
  integer, intent(out) :: whole(n, 8)
  real(8) :: square, u
  integer :: i
  square(u) = u*u + y(i)

  do i = 1, n
    r(i,1) = mod(x(i), 0.7d0) + 10*modulo(x(i), -0.7d0)
    r(i,2) = sign(x(i), y(i)) + dim(x(i), y(i))
    r(i,3) = aint(x(i)) + 10*anint(x(i))
    r(i,4) = exp(y(i)) + log(abs(x(i))) + log10(abs(x(i))) + sqrt(abs(y(i)))
    r(i,5) = sin(x(i)) + cos(x(i)) + tan(y(i))
    r(i,6) = asin(y(i)) + acos(y(i))/3 + atan(x(i)) + atan2(x(i), y(i))
    r(i,7) = sinh(y(i)) + cosh(y(i)) + tanh(x(i))
    r(i,8) = erf(x(i)) + 3*erfc(y(i))
    r(i,9) = (1 + abs(y(i))/8)**j(i) + abs(x(i))**y(i) + y(i)**2 + 2**y(i)
    r(i,10) = max(x(i), y(i), 0.1d0) - min(x(i), y(i))
    r(i,11) = single(i)*0.1 + x(i)*0.1 + real(x(i)) + dble(j(i))/3 + j(i)/2
    r(i,12) = square(x(i))
    r(i,13) = merge(1d0, 2d0, (x(i) > 0 .eqv. y(i) > 0) .neqv. .not. j(i) > 0)
    r(i,14) = epsilon(u)/tiny(1.0)*1d-22 + real(long(i), 8)
    r(i,15) = merge(1, 0, isnan(x(i))) + real(int(x(i), 8), 4)
    r(i,16) = asinh(x(i)) + acosh(1 + abs(x(i))) + atanh(y(i)/2)
    whole(i,1) = nint(x(i)) + 10*int(x(i))
    whole(i,2) = floor(x(i)) + 10*ceiling(x(i))
    whole(i,3) = mod(j(i), 4) + 10*modulo(j(i), 4)
    whole(i,4) = abs(j(i)) + 10*sign(3, j(i)) + 100*dim(j(i), 2)
    whole(i,5) = j(i)**2 + 2**abs(j(i))
    whole(i,6) = max(j(i), -2, -i) + 10*min(j(i), 3)
    whole(i,7) = iand(j(i), 5) + ior(j(i), 8) + ieor(j(i), i) + ishft(abs(j(i)), 2)
    whole(i,8) = merge(1, 0, btest(j(i), 1))
    single(i) = single(i)*x(i) + 0.1
    long(i) = long(i)*3000000000_8 + j(i)
  end do
end subroutine

subroutine reductions(n, m, a, j, r, columns, places, square)
  implicit none
  integer, intent(in) :: n, m, j(n, m)
  real(8), intent(in) :: a(n, m)
  real(8), intent(out) :: r(10), columns(n, 4), square(m, m)
  integer, intent(out) :: places(12)

  r(1) = sum(a)
  r(2) = sum(a(2:n:2, 1)*a(1:n-1:2, 2), mask=j(2:n:2, 1) > 0)
  r(3) = product(a(:, 1))
  r(4) = maxval(abs(a))
  r(5) = minval(a, mask=a > 0)
  r(6) = minval(a(n:1, 1))
  r(7) = maxval(a, mask=a > 5)
  r(8) = dot_product(a(:, 1), a(:, 2))
  r(9) = merge(1, 2, any(a > 0.9d0) .and. .not. all(j > 0))
  r(10) = sum(reshape(a, [m, n])*spread(a(:, 1), 1, m))
  columns(:, 1) = sum(a, dim=2)
  columns(:, 2) = maxval(a, 2, j > -8)
  columns(:, 3) = count(j > 0, 2) + minloc(a, 2)
  columns(:, 4) = matmul(a, a(1, :))
  square = matmul(transpose(a), a)
  places(1:2) = maxloc(a)
  places(3:4) = minloc(j, mask=j > -3)
  places(5) = maxloc(j(:, 1), 1)
  places(6) = minloc(a(:, 1), 1, a(:, 1) > 5)
  places(7:12) = [count(a > 0), sum(j), maxval(j), minval(j(:, 2)), product(j(1:3, 1)), maxval(j(2:1, 1))]
end subroutine
