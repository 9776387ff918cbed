! A small scheme in three phases, with faults that a -D plants.
subroutine drizzle(ncol, nlev, dt, t, qc, qr, surface)
  implicit none
  integer, intent(in) :: ncol, nlev
  real(8), intent(in) :: dt, t(:,:)
  real(8), intent(inout) :: qc(:,:), qr(:,:)
  real(8), intent(out) :: surface(:)
  logical :: wet(ncol, nlev)
  real(8) :: share(ncol, nlev), moved
  integer :: i, k

  do k = 1, nlev
    do i = 1, ncol
      wet(i,k) = qc(i,k) > 1.0d-6
      share(i,k) = 1.0d0 - exp(-dt*t(i,k)*1.0d-5)
    end do
  end do

  do k = 1, nlev
    do i = 1, ncol
      if (wet(i,k)) then
#ifdef CONSTANT
        moved = qc(i,k)*share(i,k)*0.5d0*(1.0d0 + 1.0d-6)
#else
        moved = qc(i,k)*share(i,k)*0.5d0
#endif
#ifndef SKIPPED
        if (t(i,k) < 260.0d0) moved = moved + 0.01d0*qc(i,k)
#endif
        qc(i,k) = qc(i,k) - moved
        qr(i,k) = qr(i,k) + moved
      end if
    end do
  end do

  surface(1:ncol) = 0.0d0
  do k = 1, nlev
    do i = 1, ncol
#ifdef SHIFTED
      moved = (qr(i,k) + surface(i))*share(i,min(k + 1, nlev))
#else
      moved = (qr(i,k) + surface(i))*share(i,k)
#endif
      qr(i,k) = qr(i,k) + surface(i) - moved
      surface(i) = moved
    end do
  end do
end subroutine drizzle
