! RUN: %opt %s --sdf-flip --emit=loops | FileCheck %s
! RUN: %same %s n=21 m=5 --threads 3 -- --sdf-flip -- --sdf-flip --schedule=auto

! CHECK:      map "k.1.before"
! CHECK:      map "i.1" i = 1 .. n
! CHECK-NEXT:   scan "k.1" k = 1 .. m carry flux
! CHECK-NEXT:     write q
! CHECK-NEXT:   write flux
subroutine fall(n, m, q, flux, speed)
  integer :: n, m
  real(8) :: q(n, m), flux(n), speed(m), v
  do k = 1, m
    v = speed(k)*2
    do i = 1, n
      if (q(i,k) > 0) flux(i) = flux(i) + v*q(i,k)
      q(i,k) = q(i,min(k + 1, m)) - flux(i)
    end do
  end do
end subroutine
