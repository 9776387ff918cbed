! With --module-state=host, each call sees what the host has set, and the host sees what is set for it.
! DEFINE: %{lift} = --entry work --init setup --init tabulate --module-state=host
! RUN: %hosted %s scheme --builds strict,fast,baseline -- %{lift}
! RUN: %opt %s %{lift} 2>&1 | FileCheck %s --implicit-check-not=warning --implicit-check-not=unused
! CHECK: %tune: f64

! The library can have its own copies, and several initialisers.
! DEFINE: %{own} = --entry simple --init setup --init tabulate
! RUN: %hosted %s scheme -DOWN --builds strict,baseline -- %{own} --module-state=library 2>&1 \
! RUN:   | not grep warning
! RUN: not %opt %s --entry simple --module-state=library 2>&1 | FileCheck %s --check-prefix=NONE
! NONE: error: the module variable '{{tune|other|table}}' can change outside the entry; {{.*}} --module-state=host

! With several initialisers, the default is the host.
! RUN: %opt %s %{own} 2>&1 | FileCheck %s --implicit-check-not=warning
module knobs
  implicit none
  type :: limits
    real(8) :: low = -1, high(2) = 64
  end type
  real(8) :: tune = 1, unused = 2
  real(8), bind(c, name="Offset") :: offset = 0
  real(8), allocatable :: profile(:)
  type(limits) :: clip
  integer :: levels = 2, calls = 0
  logical :: doubled = .false.
  namelist /settings/ tune, doubled
end module

module scheme
  use knobs
  implicit none
  real(8) :: other
  real(8), private :: table(0:2)
contains
  subroutine setup(x)
    real(8), intent(in) :: x
    other = x
  end subroutine

  subroutine tabulate(step, message)
    real(8), intent(in) :: step
    character(*), intent(out) :: message
    table = [1, 2, 3]*step*tune
    other = other + 1
    message = 'tabulated'
  end subroutine

  subroutine work(q)
    real(8), intent(inout) :: q(3, levels)
    q = min(q*tune*other + table(2) + offset, clip%high(2))
    if (doubled) q = 2*q
    if (allocated(profile)) q(:,1) = q(:,1) + profile(0:2)
    calls = calls + 1
  end subroutine

  subroutine simple(q)
    real(8), intent(inout) :: q(3, 2)
    q = q*tune*other + table(2)
  end subroutine
end module
#ifdef HOST
program host
#ifdef OWN
  use HOST, only: setup, tabulate, work => simple
#else
  use HOST, only: setup, tabulate, work
#endif
  use knobs
  use scheme, only: other
  real(8) :: q(3, 2) = 1
  character(40) :: text
#ifndef OWN
  tune = 0.5d0
#endif
  call setup(2d0)
  call tabulate(0.25d0, text)
  call work(q)
  print *, q, text
#ifndef OWN
  text = '&settings tune=5 doubled=t /'
  read (text, settings)
  allocate (profile(0:2), source=[1d0, 2d0, 4d0])
  offset = 3
  q(1,:) = 9
  clip%high(2) = 100
  call work(q)
  print *, q, other, calls
#endif
end program
#endif
