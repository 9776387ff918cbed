! RUN: %opt %s | FileCheck %s --implicit-check-not=sdf.read
! RUN: %same %s n=37 -- --schedule=auto

! The first read serves until the element may have been written through another subscript.
! CHECK: sdf.read %a
! CHECK: sdf.read %at
! CHECK: sdf.read %a
subroutine again(n, a, b, at)
  real(8) :: a(n), b(n), x
  integer :: at(n)
  do i = 1, n
    if (a(i) > 0) a(i) = a(i)*3
    x = a(i)
    a(at(i)) = 7
    b(i) = x + a(i)
  end do
end subroutine
