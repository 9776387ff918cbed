! RUN: %opt %s --sdf-fission='loop=i.1 around-maps=true' --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=6 -- --sdf-fission='loop=i.1 around-maps=true'
! RUN: not %opt %s --sdf-fission='loop=k.2 around-maps=true' 2>&1 | FileCheck %s --check-prefix=NONE

! CHECK:      map "i.1"
! CHECK-NEXT:   write {{.*}}s
! CHECK-NEXT: map "i.1.{{.*}}"
! CHECK-NEXT:   map "k.1"
! CHECK-NEXT:     write a
! CHECK-NEXT: map "i.1.{{.*}}"
! CHECK-NEXT:   scan "k.2"
! NONE: error: cannot split loop 'k.2': it holds no map beside other statements that write
subroutine phases(n, m, a, s)
  real(8) :: a(n, m), s(n)
  do i = 1, n
    s(i) = s(i) + a(i,1)
    do k = 1, m
      a(i,k) = a(i,k)*s(i)
    end do
    do k = 2, m
      a(i,k) = a(i,k) + a(i,k-1)/2
    end do
  end do
end subroutine
