! An error that the entry returns: the module gives gfortran's text and code, C gets the status, and
! the loops that the error leaves stay parallel.
! RUN: %hosted %s errors -DWORK=column -- --entry column
! RUN: %hosted %s errors -DWORK=chain --builds strict,fast,baseline -- --entry chain
! RUN: %hosted %s errors -DWORK=goes_on -- --entry goes_on
! RUN: %opt %s --entry column | FileCheck %s --check-prefix=COLUMN --implicit-check-not=sdf.scan
! RUN: %opt %s --entry chain | FileCheck %s --check-prefix=CHAIN --implicit-check-not=sdf.scan
! RUN: not %same %s n=40 m=3 --range t=-1:-0.5 --common='--entry chain' --left= -- 2>&1 \
! RUN:   | FileCheck %s --check-prefix=STATUS
! RUN: not %same %s n=40 m=3 --range t=-1:-0.5 --common='--entry goes_on' --left= -- 2>&1 \
! RUN:   | FileCheck %s --check-prefix=LATE
! RUN: not %same %s n=40 m=3 --range t=-1:-0.5 --common='--entry stops' --left= -- 2>&1 \
! RUN:   | FileCheck %s --check-prefix=STOP
! RUN: not %same %s n=40 m=3 --range t=-1:-0.5 --common='--entry listed' --left= -- 2>&1 \
! RUN:   | FileCheck %s --check-prefix=LIST
! An initialiser's error is reported by the first call.
! RUN: not %same %s n=4 m=3 passes=-1 --common='--entry stops --init prepare' --left= -- 2>&1 \
! RUN:   | FileCheck %s --check-prefix=INIT
module errors
  implicit none
contains
  ! INIT: same: left side: negative count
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
  end subroutine

  ! COLUMN: sdf.map "k.1"
  ! COLUMN: sdf.fail "negative at ... ..."
  subroutine column(n, m, t, why, code)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: t(n, m)
    character(*), intent(out) :: why
    integer, intent(out) :: code
    integer :: i, k
    why = ''
    code = 0
    if (n < 1) then
      code = -1
      why = 'no columns'
      return
    end if
    do k = 1, m
      do i = 1, n
        if (t(i,k) < 0) then
          code = 1000*k + i
          write (why, '(a,i4,f6.1)') 'negative at', i, t(i,k)
          return
        end if
        t(i,k) = sqrt(t(i,k))
      end do
    end do
  end subroutine

  subroutine root(v, why, code)
    real(8), intent(inout) :: v
    character(*), intent(out) :: why
    integer, intent(out) :: code
    why = ''
    code = 0
    if (v < 0) then
      why = 'negative'
      code = 1
      return
    end if
    v = sqrt(v)
  end subroutine

  subroutine level(n, t, why, code)
    integer, intent(in) :: n
    real(8), intent(inout) :: t(n)
    character(*), intent(inout) :: why
    integer, intent(inout) :: code
    integer :: i
    do i = 1, n
      call root(t(i), why, code)
      if (code /= 0) return
    end do
  end subroutine

  ! CHAIN: sdf.map "i.1"
  ! STATUS: same: left side: level ...: negative (at iteration 1)
  subroutine chain(n, m, t, why, code)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: t(n, m)
    character(*), intent(out) :: why
    integer, intent(out) :: code
    character(20) :: inner
    character(4) :: digits
    integer :: k, status
    why = 'fine'
    code = 0
    do k = 1, m
      status = 0
      inner = ''
      call level(n, t(:,k), inner, status)
      if (status > 0) then
        code = 10 + status
        write (digits, '(i0)') k
        why = 'level '//trim(digits)//': '//inner
        return
      end if
    end do
  end subroutine

  ! The work goes on, so the call fails only at its end.
  ! LATE: same: left side: clipped
  subroutine goes_on(n, m, t, why, code)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: t(n, m)
    character(*), intent(out) :: why
    integer, intent(out) :: code
    why = ''
    code = 0
    if (any(t < 0)) then
      why = 'clipped'
      code = 2
    end if
    t = sqrt(max(t, 0d0))
  end subroutine

  subroutine stops(n, m, t)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: t(n, m)
    integer :: i, k
    do k = 2, m
      do i = 1, n
        ! STOP: same: left side: negative at error-codes.F90:[[@LINE+1]], k = 2, i = 27
        if (t(i,k) < 0 .and. i > 26) error stop 'negative'
        t(i,k) = t(i,k) + 1
      end do
    end do
  end subroutine

  ! The list becomes a mask, and the failure names the point.
  subroutine listed(n, m, t)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: t(n, m)
    integer :: i, j, count, which(n)
    count = 0
    do i = 1, n
      if (t(i,1) < 0 .and. i > 8) then
        count = count + 1
        which(count) = i
      end if
    end do
    do j = 1, count
      ! LIST: same: left side: negative at error-codes.F90:[[@LINE+1]], i = 9
      if (t(which(j),2) < 0) error stop 'negative'
      t(which(j),2) = 0
    end do
  end subroutine
end module
#ifdef HOST
program host
  use HOST, only: WORK
  real(8) :: t(300, 3)
  character(30) :: why
  integer :: code, trial
  do trial = 1, 3
    t = 4
    if (trial == 2) t([203, 205, 290], 2) = [-2, -3, -4]
    if (trial == 2) t(7, 3) = -5
    call WORK(merge(0, 300, trial == 3), 3, t, why, code)
    print '(3a,i5)', '[', why, ']', code
    if (code == 0 .or. code == 2) print *, sum(t)
  end do
end program
#endif
