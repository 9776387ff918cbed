! RUN: %opt %s --entry skips --target=cuda:sm_90 --schedule=auto --math=strict --werror | FileCheck %s
! RUN: %same %s n=37 m=9 --common='--entry skips' -- --schedule=auto
! RUN: %same %s n=3 m=9 --common='--entry skips' -- --sdf-reduce-in-place --sdf-columns
! RUN: %same %s n=37 m=9 --common='--entry needs' -- --sdf-reduce-in-place --sdf-columns
! RUN: %opt %s --entry latched --schedule=auto --werror | FileCheck %s --check-prefix=TOTAL
! RUN: %opt %s --entry latched --assume-parallel=i --schedule=auto | FileCheck %s
! RUN: %same %s n=37 m=9 --common='--entry latched' -- --assume-parallel=i --schedule=auto

! CHECK:     sdf.program
! CHECK-NOT: sdf.write {{add|max|min}}
! TOTAL:     sdf.write add

! Each total only skips work that would do nothing.
subroutine skips(n, m, a, b, steps)
  integer :: n, m, steps(n), i, j, k, found
  real(8) :: a(n,m), b(n,m), rise(n)
  logical :: on(n), started, again
  on = .true.
  do k = m - 1, 1, -1
    if (k == m - 1) on = a(:,m) > -0.5
    found = 0
    do i = 1, n
      if (on(i)) found = found + 1
    end do
    if (found == 0) exit
    rise = a(:,k+1)/2
    do i = 1, n
      if (on(i)) then
        a(i,k) = a(i,k) + rise(i)
        if (a(i,k) < 0) on(i) = .false.
      end if
    end do
  end do

  started = .false.
  do k = 2, m
    on = b(:,k-1) > 0.5
    if (count(on) == 0) cycle
    where (on) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m
    on = a(:,k-1) > 0.9
    if (any(on)) started = .true.
    if (started) b(:,k) = merge(b(:,k-1), b(:,k), on)
  end do

  do j = 1, maxval(steps)
    do k = 2, m
      do i = 1, n
        if (j <= steps(i)) a(i,k) = a(i,k) + a(i,k-1)/4
      end do
    end do
  end do

  on = .false.
  do while (any(.not. on))
    do i = 1, n
      if (on(i)) cycle
      b(i,1) = b(i,1)/2
      on(i) = abs(b(i,1)) < 0.1
    end do
  end do
  again = .true.
  on = .true.
  do while (again)
    again = .false.
    do i = 1, n
      if (on(i)) then
        b(i,2) = b(i,2)/2
        on(i) = abs(b(i,2)) > 0.1
        if (on(i)) again = .true.
      end if
    end do
  end do

  do k = 2, m
    on = .false.
    b(:,k) = b(:,k) - b(:,k-1)/8
    found = 0
    do i = 1, n
      if (b(i,k) > 0.5) then
        found = found + 1
        on(i) = .true.
      end if
    end do
    if (found > 0) where (on) a(:,k) = a(:,k-1)
  end do

  if (all(steps < 3)) return
  do k = 2, m
    where (steps >= 3) b(:,k) = b(:,k) - b(:,k-1)
  end do
end subroutine

! In each loop a column's result depends on the others.
subroutine needs(n, m, a, b, steps, rounds)
  integer :: n, m, steps(n), rounds(1), i, j, k, found
  real(8) :: a(n,m), b(n,m)
  logical :: on(n)
  do k = 2, m ! no mask
    if (any(a(:,k) > 0.8)) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m ! a wider mask
    if (count(a(:,k) > 0.8) == 0) cycle
    where (a(:,k) > 0.5) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m ! more columns than have voted
    if (any(a(1:n-9,k) > 0)) where (a(:,k) > 0) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m ! the mask changes after the vote
    on = a(:,k) > 0.8
    found = count(on)
    on = on .or. a(:,k) < -0.5
    if (found > 0) where (on) b(:,k) = b(:,k) + b(:,k-1)
  end do
  on = .false.
  do k = 2, m ! the mask is left over from another level
    found = 0
    do i = 1, n
      if (a(i,k) > 0.8) then
        found = found + 1
        on(i) = .true.
      end if
    end do
    if (found > 0) where (on) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m ! parts that cancel
    found = 0
    do i = 1, n
      if (a(i,k) > 0) found = found + 1
      if (a(i,k) < 0) found = found - 1
    end do
    if (found > 0) where (a(:,k) > 0) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m ! one column is not enough
    if (count(a(:,k) > 0.8) > 1) where (a(:,k) > 0.8) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m ! two are too many
    if (count(a(:,k) > 0.8) == 1) where (a(:,k) > 0.8) b(:,k) = b(:,k) + b(:,k-1)
  end do
  do k = 2, m ! the count is used
    found = count(a(:,k) > 0)
    if (found > 0) where (a(:,k) > 0) b(:,k) = b(:,k) + b(:,k-1)/found
  end do
  do k = 2, m ! the other branch works too
    if (any(a(:,k) > 0.9)) then
      where (a(:,k) > 0.9) b(:,k) = b(:,k) + b(:,k-1)
    else
      b(:,k) = b(:,k) + 1
    end if
  end do
  do k = 2, m ! a column may ask again at a later level
    if (.not. any(a(:,k) > 0)) exit
    where (a(:,k) > 0) b(:,k) = b(:,k) + b(:,k-1)
  end do
  on = a(:,1) > 0
  do k = 2, m ! work before the test
    b(:,k) = b(:,k) + b(:,k-1)/2
    if (.not. any(on)) exit
    where (on) on = a(:,k) > 0
  end do
  on = a(:,1) > 0
  do k = 2, m ! the last level is used
    if (.not. any(on)) exit
    where (on) on = a(:,k) > 0
  end do
  b(:,1) = b(:,1) + k
  do j = 1, maxval(steps) ! a step too many
    where (j <= steps + 1) b(:,1) = b(:,1) + j
  end do
  do j = 1, maxval(steps) ! the steps are counted
    where (j <= steps) b(:,1) = b(:,1) + j
    rounds(1) = rounds(1) + 1
  end do
  do while (any(abs(a(:,1)) > 0.1)) ! all go on until the last is done
    a(:,1) = a(:,1)/2
  end do
end subroutine

! The work is harmless only because of what `top` holds.
subroutine latched(n, m, a)
  integer :: n, m, top(n), i, k, found
  real(8) :: a(n,m)
  logical :: started
  top = merge(1, 0, a(:,1) > 0)
  started = .false.
  do k = 2, m
    found = 0
    do i = 1, n
      found = found + top(i)
    end do
    if (found > 0) started = .true.
    if (started) then
      do i = 1, n
        a(i,k) = a(i,k) + top(i)*a(i,k-1)
      end do
    end if
  end do
end subroutine
