! The fallback is not optimised. It must still read a scalar as a scalar: a blend that takes it from
! memory reads 16 bytes, which may end past the array.
! RUN: %opt %s --math=strict --target=cpu:x86-64-v3 --sdf-version --emit=asm | FileCheck %s
! RUN: %same %s n=13 m=4 mode=7 -- --sdf-version --schedule=auto

! CHECK:     {{^}}graupel.fallback:
! CHECK-NOT: vblendvps {{.*}}({{.*}}%r
! CHECK:     .Lfunc_end
subroutine choose(n, m, mode, a, b, c)
  integer, intent(in) :: n, m, mode
  real, intent(in) :: a(n, m)
  real :: b(n, m), c(n, m), w
  integer :: i, k
  w = 0.5
  do k = 2, m
    do i = 1, n
      if (mode == 1) then
        w = a(i,k)
      else if (mode == 2) then
        w = -a(i,k)
      end if
      b(i,k) = b(i,k-1) + w
    end do
    do i = 1, n
      w = 2*b(i,k)
      c(i,k) = merge(a(i,k-1), w, w > a(i,k))
    end do
  end do
end subroutine
