! What an initialiser may leave to others.
! RUN: %same %s n=5 gain=0.5 --common='--init setup --entry named' -- --schedule=none
! RUN: %opt %s --init setup --entry named | FileCheck %s --implicit-check-not=sdf.fail
! CHECK: sdf.reply
! RUN: not %opt %s --init borrow --entry unset --module-state=library 2>&1 | FileCheck %s --check-prefix=UNSET
module state
  implicit none
  type :: settings
    real(8) :: gain, table(3)
  end type
  type(settings) :: chosen
  real(8) :: standard = 2, from_host
  ! UNSET: state.f90:[[@LINE+1]]:{{.*}} error: the module variable 'gravity' is not set by the procedure that --init names
  real(8) :: gravity, weight
contains
  subroutine setup(gain)
    real(8), intent(in) :: gain
    integer :: i
    chosen%gain = gain*standard
    chosen%table = [(gain/i, i = 1, 3)]
    gravity = 9.81d0
  end subroutine

  subroutine borrow()
    weight = 3*gravity
  end subroutine

  ! The text is conditional, and no error.
  subroutine named(n, x, label)
    integer, intent(in) :: n
    real(8), intent(inout) :: x(n)
    character(len=*), intent(out) :: label
    if (n < 1) return
    x = x*chosen%gain + sum(chosen%table)
    label = "relaxation"
  end subroutine

  subroutine unset(x)
    real(8), intent(out) :: x(3)
    x(1) = weight
    ! UNSET: state.f90:[[@LINE+1]]:{{.*}} error: the module variable 'from_host' can change outside the entry
    x(2) = from_host
    ! UNSET: state.f90:[[@LINE+1]]:{{.*}} error: the module variable 'chosen%gain' is not set
    x(3) = chosen%gain
  end subroutine
end module
