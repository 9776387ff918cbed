! COMPLEX module variables and components come from the host, and go back to it.
! RUN: %hosted %s scheme --builds strict,fast,baseline -- --entry work --init setup --module-state=host
! RUN: %hosted %s scheme --builds strict --compiler='flang -O3' -- --entry work --init setup --module-state=host
module scheme
  implicit none
  type :: medium
    complex(8) :: index = (2, 0.5d0)
  end type
  complex(8), private :: water
  complex(8) :: last = (1, -1)
contains
  subroutine setup(x)
    real(8), intent(in) :: x
    water = cmplx(x, -x/4, 8)
  end subroutine

  subroutine work(ice, w)
    type(medium), intent(inout) :: ice
    real(8), intent(inout) :: w(3)
    w = w*real(water*ice%index) + aimag(last)
    last = last*water
    ice%index = conjg(ice%index)
  end subroutine
end module

#ifdef HOST
program host
  use HOST, only: setup, work
  use scheme, only: medium, last
  type(medium) :: ice
  real(8) :: w(3) = [1, 2, 3]
  call setup(2d0)
  call work(ice, w)
  print *, w, last, ice
  call work(ice, w)
  print *, w, last, ice
end program
#endif
