! REQUIRES: cuda
! RUN: %opt %s --target=cuda:sm_90 --schedule=reference --emit=asm | FileCheck %s

! A warp goes straight to the first level at which one of its columns has work.
! CHECK: redux.sync.min
subroutine below(n, m, top, a)
  integer :: top(n), first
  real(8) :: a(n, m), x
  do i = 1, n
    x = 0
    first = top(i)
    do k = 1, m
      if (k >= first) then
        x = x + a(i,k)
        a(i,k) = x
      end if
    end do
  end do
end subroutine
