! A table is steady if only initialisers assign it. Freeing it at the end of a run changes nothing.
! RUN: rm -rf %t && mkdir %t && cp %s %t
! RUN: %opt --source-dir %t --entry work --init setup | FileCheck %s
! CHECK:      name = "fixed", owner
! CHECK-SAME: private, steady, storage
! CHECK-SAME: name = "tuned", owner
! CHECK-SAME: private, storage
module tables
  implicit none
  private
  public :: setup, retune, finish, work
  real(8), allocatable :: fixed(:), tuned(:)
contains
  subroutine setup(n)
    integer, intent(in) :: n
    allocate(fixed(n), tuned(n))
    fixed = 2
    tuned = 3
  end subroutine

  subroutine retune()
    tuned(1) = 4
  end subroutine

  subroutine finish()
    if (allocated(fixed)) deallocate(fixed, tuned)
  end subroutine

  subroutine work(a)
    real(8), intent(inout) :: a(4)
    a = a*fixed(1:4) + tuned(1:4)
  end subroutine
end module
