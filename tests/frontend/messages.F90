! Texts and integers that are no errors follow the source's control flow, and lose no output.
! RUN: %hosted %s messages -DWORK=handled -- --entry handled
! RUN: %hosted %s messages -DWORK=converges -- --entry converges
! RUN: %hosted %s messages -DWORK=composes -- --entry composes \
! RUN:   | FileCheck %s --check-prefix=TEXT
! RUN: %hosted %s messages -DWORK=sweeps --builds strict -- --entry sweeps
! RUN: %opt %s --entry converges | FileCheck %s --check-prefix=NO-ERROR
! RUN: %opt %s --entry counts | FileCheck %s --check-prefix=NO-ERROR
! RUN: %opt %s --entry labels | FileCheck %s --check-prefix=NO-ERROR
! RUN: %opt %s --entry cuts 2>&1 | FileCheck %s --check-prefix=INEXACT
! NO-ERROR-NOT: sdf.fail
! NO-ERROR: sdf.program
! NO-ERROR-NOT: sdf.fail
! TEXT: [rain: 2 negative, least -3.00 T
module messages
  implicit none
contains
  subroutine root(v, text, flag)
    real(8), intent(inout) :: v
    character(*), intent(inout) :: text
    integer, intent(inout) :: flag
    if (v < 0) then
      text = 'negative'
      flag = 1
      return
    end if
    v = sqrt(v)
  end subroutine

  ! The caller deals with its callee's error.
  subroutine handled(x, name, text, flag)
    real(8), intent(inout) :: x(:)
    character(*), intent(in) :: name
    character(*), intent(inout) :: text
    integer, intent(out) :: flag
    integer :: i
    flag = 0
    do i = 1, size(x)
      call root(x(i), text, flag)
      if (flag /= 0) x(i) = 0
      flag = 0
    end do
  end subroutine

  subroutine converges(x, name, text, steps)
    real(8), intent(inout) :: x(:)
    character(*), intent(in) :: name
    character(*), intent(out) :: text
    integer, intent(out) :: steps
    integer :: it
    text = ''
    steps = 0
    do it = 1, 5
      x = x/2
      if (maxval(x) < 1) then
        steps = it
        write (text, '("converged in ",i0)') it
        return
      end if
    end do
  end subroutine

  subroutine counts(x, text, steps)
    real(8), intent(inout) :: x(:)
    character(*), intent(out) :: text
    integer, intent(out) :: steps
    steps = 0
    do while (x(1) > 1)
      x = x/2
      steps = steps + 1
      if (steps > 3) then
        text = 'enough'
        return
      end if
    end do
  end subroutine

  subroutine labels(x, text, mode)
    real(8), intent(inout) :: x(:)
    character(*), intent(out) :: text
    integer, intent(out) :: mode
    mode = 0
    if (size(x) == 0) return
    x = x/2
    mode = 3
    text = 'done'
  end subroutine

  subroutine composes(x, name, text, negative)
    real(8), intent(inout) :: x(:)
    character(*), intent(in) :: name
    character(*), intent(inout) :: text
    integer, intent(out) :: negative
    character(12) :: digits
    character(4) :: short
    integer :: i
    negative = count(x < 0)
    short = name
    do i = 1, size(x)
      write (digits, *) i
      if (x(i) > 50) text = trim(short)//'@"\'//adjustl(digits)//'|'
    end do
    if (negative > 0) then
      write (digits, '(i5)') negative
      write (text, '(4a,f6.2,l2)') trim(name), ': ', trim(adjustl(digits)), ' negative, least', &
        minval(x), negative > 1
    end if
    x = abs(x)
  end subroutine

  ! The reply stays outside the map that takes in the sweep.
  subroutine sweeps(x, name, text, passes)
    real(8), intent(inout) :: x(:)
    character(*), intent(in) :: name
    character(*), intent(out) :: text
    integer, intent(out) :: passes
    real(8) :: levels(size(x), 40)
    integer :: k
    passes = 1
    levels(:,1) = x
    do k = 2, 40
      levels(:,k) = levels(:,k-1)/2 + x
    end do
    x = levels(:,40)
    write (text, '(a,f8.2)') name, x(2)
  end subroutine

  ! INEXACT: messages.F90:[[@LINE+3]]:{{.*}} warning: a text that 'text' may return is not known exactly
  subroutine cuts(name, text)
    character(*), intent(in) :: name
    character(*), intent(out) :: text
    text = 'from '//name(2:3)
  end subroutine
end module
#ifdef HOST
program host
  use HOST, only: WORK
  call try([4d0, 1d0, 9d0])
  call try([4d0, -1d0, -3d0])
  call try([4d0, 64d0, 9d0])
contains
  subroutine try(given)
    real(8) :: given(3), x(6)
    character(40) :: text
    integer :: number
    x = 7
    x(::2) = given
    text = 'as it was'
    number = -1
    call WORK(x(::2), 'rain', text, number)
    print '(3a,i3,6f8.3)', '[', text, ']', number, x
  end subroutine
end program
#endif
