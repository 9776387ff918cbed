! DEFINE: %{entry} =
! DEFINE: %{show} = %opt %s --entry %{entry} --schedule=auto --emit=loops 2>&1
! DEFINE: %{run} = %same %s n=1500 m=5 --common=--entry=%{entry} -- --sdf-reduce-in-place -- --schedule=auto

! A flag, a count over two loops, and a maximum. One map with threads is left.
! REDEFINE: %{entry} = tallies
! RUN: %{show} | FileCheck %s --check-prefix=TALLIES --implicit-check-not=warning
! RUN: %{run}
! TALLIES:     map "i.{{.*}}tile" {{.*}} threads
! TALLIES-NOT: threads
subroutine tallies(n, m, t, hot, never, count, deepest)
  real(8) :: t(n,m)
  logical :: hot, never
  integer :: count, deepest
  hot = .false.
  never = .false.
  do k = 2, m
    do i = 1, n
      t(i,k) = t(i,k) + t(i,k-1)/2
      if (t(i,k) > 1.5d0) hot = .true.
      if (t(i,k) > 9) never = .true.
      if (t(i,k) < 0) count = count + 1
    end do
    count = count + 100
    do i = 1, n
      if (t(i,k) > 1) count = count - 2
      if (t(i,k) > 1.2d0) deepest = max(deepest, i + k)
    end do
  end do
end subroutine

! A level's count may be taken back, so it has to be known at the end of that level.
! REDEFINE: %{entry} = undone
! RUN: %{show} | FileCheck %s --check-prefix=UNDONE
! RUN: %{run}
! UNDONE: warning: loop 'k.{{[0-9]}}' starts the threads in every iteration, because 'count' is combined over all columns
subroutine undone(n, m, t, keep, count)
  real(8) :: t(n,m), keep(m)
  integer :: count, before
  do k = 1, m
    before = count
    do i = 1, n
      if (t(i,k) < 0) count = count + 1
    end do
    if (keep(k) < 0) count = before
  end do
end subroutine

! The last of two values wins, so this is no flag.
! REDEFINE: %{entry} = latest
! RUN: %{show} | FileCheck %s --check-prefix=LATEST
! RUN: %{run}
! LATEST: warning: loop 'i.{{[0-9]}}' runs one iteration at a time, because 'state' is carried
subroutine latest(n, m, t, state)
  real(8) :: t(n,m)
  integer :: state
  do i = 1, n
    if (t(i,m) > 0.9d0) state = 7
    if (t(i,m) < -0.9d0) state = 8
  end do
end subroutine

! The count's loop is a map only while its write reduces. With partial results, the iterations that
! share one must run in order.
! REDEFINE: %{entry} = beside_a_sum
! RUN: %opt %s --entry %{entry} --sdf-reduce-in-place --sdf-reduce --emit=loops 2>&1 \
! RUN:   | FileCheck %s --check-prefix=PARTS
! RUN: %{run} -- --sdf-reduce-in-place --sdf-reduce --sdf-thread
! PARTS:      map "i.1.tile"
! PARTS-NEXT:   scan "i.1.tile.2"
! PARTS-NEXT:     map "i.1"
subroutine beside_a_sum(n, m, t, count, total)
  real(8) :: t(n,m), total
  integer :: count
  do i = 1, n
    if (t(i,1) > 1) count = count + 1
  end do
  do i = 1, n
    total = total + aint(4*t(i,2))
  end do
end subroutine
