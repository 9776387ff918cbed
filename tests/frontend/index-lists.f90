! Index lists become masks, so that the loops that fill and walk them are maps over the columns.
! RUN: %opt %s --entry masks | FileCheck %s --implicit-check-not='sdf.scan "i' \
! RUN:   --implicit-check-not='"which"' --implicit-check-not='%%found'
! RUN: %same %s n=23 m=4 mode=1 --shape scale=2 --common='--entry masks' -- --schedule=none --
! RUN: %same %s n=23 m=4 mode=2 --shape scale=2 --common='--entry masks' -- --schedule=none
!
! No column is listed, so the array that is read after the early RETURN need not have elements.
! RUN: %same %s n=9 m=3 mode=3 --shape scale=0 --common='--entry masks' -- --schedule=none
!
! RUN: %opt %s --entry iterated | FileCheck %s --check-prefix=ITERATED \
! RUN:   --implicit-check-not='"which"'
! RUN: %same %s n=23 --common='--entry iterated' -- --schedule=none --
! RUN: %opt %s --entry near_misses | FileCheck %s --check-prefix=KEPT
! RUN: %same %s n=23 m=3 --common='--entry near_misses' -- --schedule=none --
module listing
  implicit none
contains
  ! Filled in either branch, with an early RETURN, and work arrays that are cleared beforehand.
  subroutine drag(n, m, mode, scale, h, w)
    integer, intent(in) :: n, m, mode
    real(8), intent(in) :: scale(:), h(n)
    real(8), intent(inout) :: w(n,m)
    real(8) :: stress(n,m), base(n), factor
    integer :: i, k, found, which(n), top(n)
    stress = 0.25d0
    if (mode == 1) then
      which = 0
      found = 0
      do i = 1, n
        if (h(i) > 0) then
          found = found + 1
          which(found) = i
        end if
      end do
      if (found == 0) return
      do i = 1, found
        top(i) = merge(2, m, h(which(i)) > 0.5d0)
        do k = 1, top(i)
          stress(i,k) = w(which(i),k)*k
        end do
      end do
    else
      found = 0
      do i = 1, n
        if (h(i) < -0.5d0*mode + 0.5d0) then
          found = found + 1
          which(found) = i
        else if (h(i) > 0.4d0*mode) then
          found = found + 1
          which(found) = i
        end if
      end do
      if (found < 1) return
    end if
    factor = 2*scale(2)
    base(1:found) = factor
    do k = 1, m
      do i = 1, found
        base(i) = base(i)/2 + stress(i,k)
        w(which(i),k) = w(which(i),k) + base(i)
      end do
    end do
  end subroutine

  ! Filled on one path only, counted from 0, and holding an offset from the first column.
  subroutine sometimes(lo, hi, mode, w)
    integer, intent(in) :: lo, hi, mode
    real(8), intent(inout) :: w(lo:hi)
    integer :: i, found, which(0:hi-lo)
    found = -1
    if (mode < 2) then
      do i = hi, lo, -1
        if (w(i) > 0) then
          found = found + 1
          which(found) = i - lo
        end if
      end do
    end if
    do i = 0, found
      w(lo + which(i)) = w(lo + which(i))*3
    end do
  end subroutine

  ! Two lists in turn share their arrays, and the second is made from a third.
  subroutine twice(n, m, w)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: w(n,m)
    real(8) :: work(m,n)
    integer :: i, k, found, fewer, which(n), inner(n)
    found = 0
    do i = 1, n
      if (w(i,1) > 0) then
        found = found + 1
        which(found) = i
        work(:,found) = w(i,:)
      end if
    end do
    do i = 1, found
      w(which(i),:) = work(m:1:-1,i)
    end do
    found = 0
    do i = 1, n
      if (w(i,2) < 0.3d0) then
        found = found + 1
        which(found) = i
      end if
    end do
    fewer = 0
    do i = 1, found
      if (w(which(i),1) < 0) then
        fewer = fewer + 1
        inner(fewer) = which(i)
      end if
    end do
    do k = 1, m
      do i = 1, fewer
        work(k,i) = w(inner(i),k) + k
      end do
    end do
    do i = 1, fewer
      w(inner(i),1) = sum(work(:,i))
    end do
  end subroutine

  ! CHECK: sdf.transient "listed"
  subroutine masks(n, m, mode, scale, h, w)
    integer, intent(in) :: n, m, mode
    real(8), intent(in) :: scale(:), h(n)
    real(8), intent(inout) :: w(n,m)
    call drag(n, m, mode, scale, h, w)
    call sometimes(-2, n - 3, mode, w(:,2))
    call twice(n, m, w)
  end subroutine

  ! Only the test of convergence and the number of points left join the columns.
  ! ITERATED:     sdf.map "i.1"
  ! ITERATED:     scf.while
  ! ITERATED:       sdf.map "i.3"
  ! ITERATED:     sdf.map "i.4"
  ! ITERATED:     scf.while
  ! ITERATED:       sdf.read %listed{{.*}}[%i]
  subroutine iterated(n, w)
    integer, intent(in) :: n
    real(8), intent(inout) :: w(n)
    real(8) :: guess(n), last(n), rest(n)
    integer :: i, found, left, which(n)
    found = 0
    do i = 1, n
      if (w(i) > 0) then
        found = found + 1
        which(found) = i
        guess(found) = w(i)
        last(found) = -1
      end if
    end do
    do while (any(abs(guess(1:found) - last(1:found)) > 1d-6))
      do i = 1, found
        last(i) = guess(i)
        guess(i) = (last(i) + w(which(i))/last(i))/2
      end do
    end do
    w(which(1:found)) = guess(1:found)

    ! This list is thinned out in place.
    found = 0
    do i = 1, n
      if (w(i) < 0) then
        found = found + 1
        which(found) = i
        rest(found) = -w(i)
      end if
    end do
    do while (found > 0)
      left = 0
      do i = 1, found
        if (rest(i) > 0.1d0) then
          left = left + 1
          rest(left) = rest(i)*0.7d0
          which(left) = which(i)
        else
          w(which(i)) = rest(i)
        end if
      end do
      found = left
    end do
  end subroutine

  subroutine fill(n, x, limit, found, list)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), limit
    integer, intent(out) :: found, list(n)
    integer :: i
    found = 0
    do i = 1, n
      if (x(i) > limit) then
        found = found + 1
        list(found) = i
      end if
    end do
  end subroutine

  ! In each of these an entry's position matters, so its list stays.
  ! KEPT-DAG: sdf.transient "refilled"
  ! KEPT-DAG: sdf.transient "numbered"
  ! KEPT-DAG: sdf.transient "packing"
  ! KEPT-DAG: sdf.transient "outdated"
  ! KEPT-DAG: sdf.transient "thinned"
  ! KEPT-DAG: sdf.transient "ranges"
  ! KEPT-DAG: sdf.transient "halved"
  subroutine near_misses(n, m, x, w, packed, total)
    integer, intent(in) :: n, m
    real(8), intent(in) :: x(n,2)
    real(8), intent(inout) :: w(n,8), packed(n), total
    real(8) :: old(n), place(n), weight(n), half(n)
    integer :: refilled(n), numbered(n), packing(n), outdated(n), thinned(n), ranges(n), halved(n)
    integer :: guarded(n), i, k, found, first, left

    ! A work array outlives its list.
    old = 1
    do k = 1, 2
      call fill(n, x(:,k), 0d0, found, refilled)
      do i = 1, found
        old(i) = old(i) + x(refilled(i),k)
        w(refilled(i),1) = old(i)
      end do
    end do

    ! A work array is set by position.
    do i = 1, n
      place(i) = i
    end do
    call fill(n, x, 0d0, found, numbered)
    do i = 1, found
      w(numbered(i),2) = place(i)
    end do

    ! The caller gets the packed values.
    call fill(n, x, 0.1d0, found, packing)
    do i = 1, found
      packed(i) = x(packing(i),2)
    end do

    ! The count is that of an earlier list.
    call fill(n, x, 0.5d0, first, outdated)
    call fill(n, x, -0.5d0, found, outdated)
    do i = 1, first
      w(outdated(i),3) = found
    end do

    ! The list is thinned out, and one of its arrays is not.
    call fill(n, x, -0.5d0, found, thinned)
    weight(1:found) = x(thinned(1:found),2)
    do k = 1, m
      left = 0
      do i = 1, found
        w(thinned(i),4) = w(thinned(i),4) + weight(i)
        if (x(thinned(i),2) > 0.3d0*k - 0.6d0) then
          left = left + 1
          thinned(left) = thinned(i)
        end if
      end do
      found = left
    end do

    ! The fills have different ranges.
    if (m > 5) then
      call fill(n - 5, x, 0d0, found, ranges)
    else
      call fill(n, x, 0.2d0, found, ranges)
    end if
    do i = 1, found
      w(ranges(i),5) = 5
    end do

    ! Only some positions get the second value.
    half = 1
    half(1:n/4) = 2
    call fill(n, x, 0d0, found, halved)
    do i = 1, found
      w(halved(i),6) = half(i)
    end do

    ! This list is empty, and the test for that guards other work too.
    call fill(n, x, 2d0, found, guarded)
    if (found == 0) return
    do i = 1, found
      w(guarded(i),7) = 7
    end do
    total = 0
  end subroutine
end module
