! RUN: %opt %s --schedule=auto --target=cuda:sm_90 --werror --emit=loops | FileCheck %s

! The flag is set on the first level, on a later one, and never. The parts may be negative, and the
! work under the flag changes what later totals are made of.
! DEFINE: %{high} = 3
! DEFINE: %{run} = %same %s n=1300 m=9 --range=a=-1:%{high} -- --schedule=auto -- --sdf-reduce-in-place --sdf-columns
! RUN: %{run}
! REDEFINE: %{high} = 0.6
! RUN: %{run}
! REDEFINE: %{high} = -0.9
! RUN: %{run}

! CHECK:      map {{.*}} block_size
! CHECK:        scan "k.1.dry"
! CHECK:      {{^}}  map "i.{{.*}} block_size
! CHECK-NEXT:   scan "k.1"
subroutine plume(n, m, a, b)
  real(8) :: a(n,m), b(n,m)
  integer :: i, k, balance
  logical :: started
  started = .false.
  do k = 2, m
    balance = 0
    do i = 1, n
      a(i,k) = a(i,k)/2 + a(i,k-1)/2 + 0.06d0
      if (a(i,k) > 0) balance = balance + 1
      if (a(i,k) < 0) balance = balance - 1
    end do
    if (balance > 0) started = .true.
    if (started) then
      do i = 1, n
        b(i,k) = b(i,k-1) + a(i,k)
        a(i,k) = -2
      end do
    end if
  end do
end subroutine
