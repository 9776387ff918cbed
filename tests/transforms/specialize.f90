! RUN: %opt %s --sdf-specialize='argument=m value=3' --emit=loops | FileCheck %s
! RUN: %same %s n=9 m=3 dt=0.5 -- --sdf-specialize='argument=m value=3' --sdf-specialize='argument=dt value=0.5'
! RUN: not %same %s n=9 m=4 -- --sdf-specialize='argument=m value=3' 2>&1 | FileCheck %s --check-prefix=OTHER
! RUN: not %opt %s --sdf-specialize='argument=a value=3' 2>&1 | FileCheck %s --check-prefix=NAME
! RUN: not %opt %s --sdf-specialize='argument=m value=3.5' 2>&1 | FileCheck %s --check-prefix=VALUE

! CHECK: map "k.1" k = 1 .. 3
! OTHER: this library was built for m = 3, and was called with another value
! NAME: error: cannot specialize 'a': the program has no scalar input of that name
! VALUE: error: cannot specialize 'm': '3.5' is not a finite value of type 'i32'
subroutine decay(n, m, dt, a)
  integer, intent(in) :: n, m
  real(8), intent(in) :: dt
  real(8), intent(inout) :: a(:,:)
  do k = 1, m
    do i = 1, n
      a(i,k) = a(i,k)/(1 + dt)
    end do
  end do
end subroutine
