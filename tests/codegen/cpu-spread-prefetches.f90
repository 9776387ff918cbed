! A body with many arrays spreads its prefetches over its arithmetic, which here lies in a branch that
! all lanes agree on. The subscripts of the accesses after that branch must stay outside it.
! RUN: %opt %s --target=cpu:x86-64-v3 --emit=llvm | FileCheck %s
! RUN: %same %s n=37 m=6 -- --schedule=auto
! CHECK-COUNT-17: call void @llvm.prefetch
subroutine spread_out(n, m, active, a, b, c)
  integer, intent(in) :: n, m
  real(8), intent(in) :: active(m), a(n,m,18)
  real(8), intent(inout) :: b(n,m), c(0:n,m,6)
  real(8) :: above(n), x
  above = 0
  do k = 1, m
    do i = 1, n
      x = above(i)
      if (active(k) > 0) then
        x = x/4 + a(i,k,1)*a(i,k,2) - a(i,k,3)
        x = x/4 + a(i,k,4)*a(i,k,5) - a(i,k,6)
        x = x/4 + a(i,k,7)*a(i,k,8) - a(i,k,9)
        x = x/4 + a(i,k,10)*a(i,k,11) - a(i,k,12)
        x = x/4 + a(i,k,13)*a(i,k,14) - a(i,k,15)
        x = x/4 + a(i,k,16)*a(i,k,17) - a(i,k,18)
        b(i,k) = x
      end if
      c(i,k,1) = x; c(i,k,2) = x; c(i,k,3) = x; c(i,k,4) = x; c(i,k,5) = x; c(i,k,6) = x
      above(i) = x/2
    end do
  end do
end subroutine
