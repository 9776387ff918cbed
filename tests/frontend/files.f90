! Several files in any order, the preprocessor, ignored calls, and mistakes on the command line.
! DEFINE: %{files} = %s %S/Inputs/legacy.f %S/Inputs/timers.f90 %S/Inputs/kinds.f90
! DEFINE: %{flags} = -DRATE=0.125_wp -I %S/Inputs
! RUN: %same %{files} n=9 --common='%{flags} --entry FIRST --ignore-call start_timer,print' -- --schedule=none

! A module file of another compiler, in the current folder, is not picked up.
! RUN: rm -rf %t && mkdir %t && cd %t && echo stale > kinds.mod
! RUN: not %opt %{files} %{flags} --entry first --module-state=library 2>&1 | FileCheck %s --check-prefix=TIMER
! TIMER: timers.f90:8:{{.*}} error: the module variable 'physics_timer'

! RUN: not %opt %{files} %{flags} 2>&1 | FileCheck %s --check-prefix=CHOOSE
! CHOOSE: error: choose the entry with --entry; the subroutines with arguments are: {{.*}}first, second
! RUN: not %opt %S/Inputs/timers.f90 --entry third 2>&1 | FileCheck %s --check-prefix=UNKNOWN
! UNKNOWN: error: --entry names 'third', which the sources do not define
! RUN: not %opt %s %{flags} 2>&1 | FileCheck %s --check-prefix=MODULE
! MODULE: error: 'wp' is needed from the module 'kinds', which is not among the sources
! RUN: not %opt %S/Inputs/broken.f90 2>&1 | FileCheck %s --check-prefix=BROKEN
! BROKEN: broken.f90:4:7: error: No explicit type declared for 'undeclared'
! RUN: not %opt absent.f90 2>&1 | FileCheck %s --check-prefix=ABSENT
! ABSENT: error: cannot read 'absent.f90'
module files
  use kinds, only: wp
  use timers
  implicit none
#include "rate.inc"
contains
  subroutine first(n, x)
    integer, intent(in) :: n
    real(wp), intent(inout) :: x(n)
    if (timing) call start_timer(physics_timer)
    if (n < 0) print *, "no columns"
    call relax(n, x, rate)
  end subroutine

  subroutine second(x)
    real(wp), intent(out) :: x
    x = rate
  end subroutine
end module
