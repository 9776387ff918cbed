! The generated module compiles wherever the original did, and a baseline reaches any entry.
! RUN: %hosted %s forms -DPURE_ENTRY --builds strict,fast,baseline -- --entry doubles --init setup \
! RUN:   --module-state=library
! RUN: %hosted %s forms -DELEMENTAL_ENTRY --builds strict,baseline -- --entry halves
! RUN: %hosted %s forms -DCLASHES --builds strict,baseline -- --entry transfer
! RUN: %hosted %s forms -DLONG --builds strict,baseline -- \
! RUN:   --entry tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layex
! RUN: %same %s --shape x=5 --common='--entry hidden --init hidden_setup' --
! RUN: %same %s n=5 --common='--entry bound' --
! RUN: %same %s n=5 --common='--entry bound_in_module' --

! A PURE entry that fails stops the program.
! RUN: not %hosted %s forms -DPURE_ENTRY -DUNSET --builds strict -- --entry doubles --init setup \
! RUN:   --module-state=library 2>&1 | FileCheck %s
! CHECK: doubles: setup has not been called
module types_of_cloud_liquid_water_from_turbulent_mixing_in_each_layer
  type :: state_of_cloud_liquid_water_from_turbulent_mixing_in_each_layer
    real(8), allocatable :: tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layer(:, :)
  end type
end module

module forms
  use types_of_cloud_liquid_water_from_turbulent_mixing_in_each_layer
  implicit none
  private :: hidden, hidden_setup
  real(8), private :: factor = 2, secret
contains
  subroutine setup(given)
    real(8), intent(in) :: given
    factor = given
  end subroutine

  pure subroutine doubles(x, why, code)
    real(8), intent(inout) :: x(:)
    character(*), intent(out) :: why
    integer, intent(out) :: code
    why = ''
    code = 0
    if (x(1) < 0) then
      write (why, '(a,f5.1)') 'negative', x(1)
      code = 1
      return
    end if
    x = factor*x
  end subroutine

  elemental subroutine halves(x, by)
    real(8), intent(inout) :: x
    integer, intent(in) :: by
    x = x/by
  end subroutine

  subroutine transfer(size, max, present, allocated, status, context, values, len)
    integer, intent(in) :: size, max
    real(8), intent(inout) :: present(size, max)
    real(8), intent(in), allocatable :: allocated(:)
    real(8), intent(out), optional :: status
    character(*), intent(in) :: context
    real(8), intent(in) :: values
    character(*), intent(out) :: len
    present = present + allocated(0)*values
    len = trim(context)//'!'
  end subroutine

  subroutine tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layex( &
      tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layer, &
      tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layes)
    real(8), intent(inout), optional :: tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layer(:, :)
    class(state_of_cloud_liquid_water_from_turbulent_mixing_in_each_layer), intent(in) :: &
      tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layes
    if (present(tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layer)) &
      tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layer = 1 + &
      tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layes% &
      tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layer
  end subroutine

  subroutine hidden_setup(given)
    real(8), intent(in) :: given
    secret = 3*given
  end subroutine

  subroutine &
      hidden(x)
    real(8), intent(inout) :: x(:)
    x = x*secret
  end subroutine

  subroutine bound_in_module(n, x) bind(c, name="Scale_In_C")
    integer, value :: n
    real(8), intent(inout) :: x(n)
    x = 3*x
  end subroutine
end module

subroutine bound(n, x) bind(c)
  integer, intent(in) :: n
  real(8), intent(inout) :: x(n)
  x = 2*x
end subroutine

#ifdef HOST
program host
#if defined(PURE_ENTRY)
  use HOST, only: setup, doubles
  real(8) :: x(1, 2) = reshape([1, -3], [1, 2])
  character(16) :: why(2)
  integer :: code(2), k
#ifndef UNSET
  call setup(4d0)
#endif
  do concurrent (k = 1:2)
    call doubles(x(:, k), why(k), code(k))
  end do
  print *, x(1, 1), why, code
#elif defined(ELEMENTAL_ENTRY)
  use HOST, only: halves
  real(8) :: x(3) = 8
  call halves(x, [1, 2, 4])
  print *, x
#elif defined(CLASHES)
  use HOST, only: work => transfer
  real(8) :: x(2, 2) = 1
  real(8), allocatable :: a(:)
  character(8) :: text
  allocate (a(0:1), source=2d0)
  call work(2, 2, present=x, allocated=a, context='', values=3d0, len=text)
  print *, x, adjustl(text)
#elif defined(LONG)
  use types_of_cloud_liquid_water_from_turbulent_mixing_in_each_layer
  use HOST, only: work => tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layex
  type, extends(state_of_cloud_liquid_water_from_turbulent_mixing_in_each_layer) :: extended
  end type
  type(extended) :: s
  real(8) :: x(2, 2) = 5
  s%tendency_of_cloud_liquid_water_from_turbulent_mixing_in_a_layer = x
  call work(x, s)
  print *, x
#endif
end program
#endif
