! Arrays that start at the tile's first column, with an absent, an unused and a zeroed one among them.
module tiles
contains
  subroutine step(its, ite, kte, t, q, mask, spare, zeroed, errflg, snow)
    integer, intent(in) :: its, ite, kte
    real(8), intent(inout) :: t(its:, :), q(its:, :, :)
    real(8), intent(in) :: mask(:), spare(:, :)
    real(8), intent(out) :: zeroed(:, :)
    integer, intent(out) :: errflg
    real(8), intent(inout), optional :: snow(its:)
    errflg = 0
    zeroed = 0
    do k = 1, kte
      do i = its, ite
        t(i,k) = t(i,k) + q(i,k,1)
        q(i,k,2) = t(i,k)/2
        if (present(snow)) snow(i) = snow(i) + t(i,k)
#ifdef LISTED
        ! Nothing tells the compiler that the mask has a value for each column.
        t(i,k) = t(i,k)*mask(1 + mod(i - its, 99))
#endif
      end do
    end do
  end subroutine
end module
