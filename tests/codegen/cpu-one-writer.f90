! One lane of a vector writes its own value to a scalar, and to an element that all lanes share.
! RUN: %opt %s --sdf-vectorize=width=4 --emit=loops | FileCheck %s
! RUN: %opt %s --target=cpu:x86-64-v3 --sdf-vectorize=width=4 --emit=llvm -o /dev/null
! RUN: %same %s n=11 at=6 -- --sdf-vectorize=width=4 -- --sdf-vectorize=width=16
! CHECK: map "i.1" {{.*}} vector 4
subroutine pick(n, at, a, picked, both)
  integer, intent(in) :: n, at
  real(8), intent(inout) :: a(n), picked, both(2)
  do i = 1, n
    a(i) = 2*a(i)
    if (i == at) then
      picked = a(i)
      both(2) = -a(i)
    end if
  end do
end subroutine
