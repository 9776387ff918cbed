! RUN: %opt %s | %opt - | FileCheck %s
! RUN: %same %s n=37 -- --schedule=auto
! RUN: %same %s n=37 -- --schedule=reference

! The body of a WHILE hands the old value of one variable to another.
! CHECK: sdf.map "i.1"
! CHECK: scf.while
subroutine previous(n, a, b)
  integer, intent(in) :: n
  real(8), intent(inout) :: a(n), b(n)
  real(8) :: x, y
  integer :: i, count
  do i = 1, n
    x = a(i)
    y = b(i)
    count = 0
    do while (count < 3 .and. y > 0.1d0)
      count = count + 1
      x = x
      y = x
      x = x*x - 0.5d0
    end do
    a(i) = x
    b(i) = y
  end do
end subroutine
