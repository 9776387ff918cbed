! A value that is loaded under a mask, and kept after its element is overwritten, stays the old one.
! RUN: %same %s n=21 m=7 -- --schedule=auto -- --schedule=reference
subroutine keep(n, m, a, b, old)
  real(8) :: a(n, m), b(n, m), old(n)
  do k = 1, m
    do i = 1, n
      if (b(i,k) > 0 .or. old(i) > 0.5d0) then
        old(i) = a(i,k)
        a(i,k) = 2*b(i,k)
      end if
    end do
  end do
end subroutine
