! Without --module-state, the host owns the variables unless release 0.1.0 took the command line.
! RUN: %hosted %s scheme -DSETUP=prepare --builds strict -- --entry fade
! RUN: %hosted %s scheme -DSETUP=goes_on -DNAMED --builds strict -- --entry fade --init goes_on
! RUN: %hosted %s scheme -DSETUP=never_cleared -DNAMED --builds strict -- --entry fade --init never_cleared
! RUN: %hosted %s scheme -DSETUP=with_gamma -DNAMED --builds strict -- --entry fade --init with_gamma
! RUN: %opt %s --entry fade --init prepare 2>&1 | FileCheck %s
! CHECK: warning: the library has its own copy of the public module variable 'strength'
! CHECK: %passes: i32
module scheme
  implicit none
  real(8) :: strength
contains
  subroutine prepare(passes, why, code)
    integer, intent(in) :: passes
    character(*), intent(out) :: why
    integer, intent(out) :: code
    why = ''
    code = 0
    if (passes < 0) then
      why = 'negative count'
      code = 1
      return
    end if
    strength = passes
  end subroutine

  subroutine goes_on(passes, why, code)
    integer, intent(in) :: passes
    character(*), intent(out) :: why
    integer, intent(out) :: code
    why = ''
    code = 0
    if (passes < 0) then
      why = 'negative count'
      code = 1
    end if
    strength = passes
  end subroutine

  subroutine never_cleared(passes, why, code)
    integer, intent(in) :: passes
    character(*), intent(out) :: why
    integer, intent(out) :: code
    if (passes < 0) then
      why = 'negative count'
      code = 1
      return
    end if
    strength = passes
  end subroutine

  subroutine with_gamma(passes, why, code)
    integer, intent(in) :: passes
    character(*), intent(out) :: why
    integer, intent(out) :: code
    why = ''
    code = 0
    strength = gamma(abs(passes) + 0.5d0)
  end subroutine

  subroutine fade(w)
    real(8), intent(inout) :: w(:)
    w = w*strength
  end subroutine
end module

#ifdef HOST
program host
#ifdef NAMED
  use HOST, only: SETUP, fade
#else
  use HOST, only: fade
  use scheme, only: SETUP
#endif
  use scheme, only: strength
  real(8) :: w(2) = [1, 2]
  character(20) :: why
  integer :: code
  call SETUP(-1, why, code)
  print *, why, code
  call SETUP(3, why, code)
  call fade(w)
  strength = strength + 1
  call fade(w)
  print *, w, strength
end program
#endif
