! A private variable is a constant only if nothing can write it.
! RUN: not %opt %s --entry changing --module-state=library 2>&1 | FileCheck %s --implicit-check-not=error:
! RUN: not %opt %s --entry saving 2>&1 | FileCheck %s --check-prefix=SAVED
! RUN: %same %s --shape a=9 --common='--entry steady' --
! RUN: %opt %s --entry tuned --init setup -o %t.mlir 2>&1 | FileCheck %s --check-prefix=SETTER
module open_to_submodules
  real(8), protected :: by_submodule = 1
  interface
    module subroutine elsewhere()
    end subroutine
  end interface
end module

module written
  use iso_c_binding
  implicit none
  private
  public :: changing, steady, set, tuned, setup
  real(8) :: by_vector(3) = 1, by_read(3) = 1, by_namelist = 1, by_intrinsic = 1, by_where(3) = 1
  real(8) :: by_forall(3) = 1, by_callee(3) = 1, by_associate = 1, only_read(3) = [1, 2, 4]
  real(8), target :: by_pointer = 1, by_address = 1, by_default = 1
  real(8), pointer :: preset => by_default
  real(8), volatile :: by_anyone = 1
  ! SETTER: written.f90:[[@LINE+1]]:{{.*}} warning: {{.*}} 'knob', and does not see what 'set' assigns
  real(8) :: knob
  namelist /group/ by_namelist
contains
  subroutine set(which, p, address)
    integer, intent(in) :: which(2)
    real(8), pointer, intent(out) :: p
    type(c_ptr), intent(out) :: address
    integer :: i
    by_vector(which) = 5
    read (*, *) by_read(which)
    read (*, group)
    call random_number(by_intrinsic)
    where (which > 0) by_where(which) = 0
    forall (i = 1:2) by_forall(i) = only_read(i)
    call clear(by_callee(::2), only_read(::2))
    associate (name => by_associate)
      name = sum(only_read(which))
    end associate
    p => by_pointer
    address = c_loc(by_address)
    preset = 2
    knob = 3
    print *, only_read
  end subroutine

  subroutine clear(x, y)
    real(8) :: x(2), y(2)
    x = y
  end subroutine

  subroutine setup()
    knob = 1
  end subroutine

  subroutine tuned(a)
    real(8), intent(inout) :: a(:)
    a = a*knob
  end subroutine

  subroutine steady(a)
    real(8), intent(inout) :: a(:)
    real(8), save :: kept = 3
    a = a*only_read(2) + kept
  end subroutine

  subroutine saving(a)
    real(8), intent(inout) :: a(:)
    ! SAVED: error: 'saved' keeps its value between calls
    real(8), save :: saved(2) = 1
    a = a*saved(2)
    saved([2]) = a(1)
  end subroutine

  subroutine changing(a)
    use open_to_submodules
    real(8), intent(inout) :: a(:)
    ! CHECK: error: the module variable 'by_vector' can change
    a = a*by_vector(2)
    ! CHECK: error: the module variable 'by_read' can change
    a = a*by_read(2)
    ! CHECK: error: the module variable 'by_namelist' can change
    a = a*by_namelist
    ! CHECK: error: the module variable 'by_intrinsic' can change
    a = a*by_intrinsic
    ! CHECK: error: the module variable 'by_where' can change
    a = a*by_where(2)
    ! CHECK: error: the module variable 'by_forall' can change
    a = a*by_forall(2)
    ! CHECK: error: the module variable 'by_callee' can change
    a = a*by_callee(1)
    ! CHECK: error: the module variable 'by_associate' can change
    a = a*by_associate
    ! CHECK: error: the module variable 'by_pointer' can change
    a = a*by_pointer
    ! CHECK: error: the module variable 'by_address' can change
    a = a*by_address
    ! CHECK: error: the module variable 'by_default' can change
    a = a*by_default
    ! CHECK: error: the module variable 'by_anyone' can change
    a = a*by_anyone
    ! CHECK: error: {{.*}} 'by_submodule' {{.*}} the submodule that defines 'elsewhere'
    a = a*by_submodule
  end subroutine
end module
