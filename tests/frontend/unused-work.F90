! What cannot be lifted is refused only if a result depends on it.
! RUN: %same %s n=9 --common='--entry fade --ignore-call note,print' -- --schedule=none --
! RUN: not %opt %s --entry fade --ignore-call note,print -DNEEDED 2>&1 | FileCheck %s --implicit-check-not=error:
module journal
  implicit none
contains
  subroutine note(text, seconds)
    character(*), intent(in) :: text
    real(8), intent(in) :: seconds
    if (seconds < -1) print *, text
  end subroutine

  subroutine fade(n, w)
    integer, intent(in) :: n
    real(8), intent(inout) :: w(n)
    real(8) :: started, ended, spent
    integer(2) :: counts(n)
    integer :: i, ticks, stamp(8)
    character(40) :: line, lines(2)
    character(:), allocatable :: report

    spent = 0
    call system_clock(ticks)
    call date_and_time(values=stamp)
    do i = 1, n
      !DIR$ PREFETCH w(i)
      ! CHECK: unused-work.F90:[[@LINE+1]]:{{.*}} error: the intrinsic or C function 'cpu_time' is not supported
      call cpu_time(started)
      w(i) = w(i)/2
      counts(i) = int(i, 2)
      ! CHECK: unused-work.F90:[[@LINE+1]]:{{.*}} error: the intrinsic or C function 'cpu_time' is not supported
      call cpu_time(ended)
      if (ended > started) spent = spent + (ended - started)
    end do
    write (line, '(a,i0)') 'points: ', n
    write (lines, '(i0)') counts(1), stamp(1)
    line(1:1) = 'P'
    report = line(1:len_trim(line)) // lines(1)
    call note(report, spent + bessel_j0(spent))
#ifdef NEEDED
    if (spent > 1) w(1) = 0
    ! CHECK: unused-work.F90:[[@LINE+1]]:{{.*}} error: 'counts' has a type that is not supported
    w(2) = counts(2)
#endif
  end subroutine
end module
