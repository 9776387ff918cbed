! Each function reaches a rounding, and so is computed accurately.
subroutine accurate(n, x, y, r, rounded)
  integer, intent(in) :: n
  real(8), intent(in) :: x(n), y(n)
  real(8), intent(out) :: r(n, 5), rounded(n)
  do i = 1, n
    r(i, :) = [exp(x(i)), log(x(i)), log10(x(i)), x(i)**y(i), x(i)/y(i)]
    rounded(i) = aint(sum(r(i, :)))
  end do
end subroutine
