! RUN: %opt %s --entry vouched --emit=loops | FileCheck %s --check-prefix=PLAIN
! RUN: %opt %s --entry vouched --assume-parallel=I --assume-parallel=j.1 --math=strict \
! RUN:   | FileCheck %s --implicit-check-not='sdf.scan "i' --implicit-check-not='sdf.scan "j'
! RUN: %same %s n=1500 m=4 --common='--entry vouched' -- --assume-parallel=i,j.1 --schedule=none \
! RUN:   -- --assume-parallel=i,j.1
!
! RUN: not %opt %s --entry vouched --assume-parallel=jl 2>&1 | FileCheck %s --check-prefix=NAME
! RUN: not %opt %s --entry vouched --assume-parallel='i}' 2>&1 | FileCheck %s --check-prefix=TEXT
! RUN: not %opt %s --entry refused --assume-parallel=i --math=strict 2>&1 \
! RUN:   | FileCheck %s --check-prefix=REFUSED
! NAME: error: cannot take 'jl' as parallel: no loop has that variable or label; the loops are over
! TEXT: error: --assume-parallel takes a loop's variable or label, not 'i}'

! PLAIN-COUNT-4: scan "{{[ij]}}.
! CHECK: sdf.schedule = "sdf-assume-parallel{name=I},sdf-assume-parallel{name=j.1}"
subroutine vouched(n, m, kind, a, b, total, peak, wet, bins, code, final, cold)
  implicit none
  integer, intent(in) :: n, m, kind(n)
  real(8), intent(inout) :: a(n,m), b(n), total, peak, final
  integer, intent(inout) :: wet, bins(3), code
  logical, intent(inout) :: cold
  real(8) :: rate, work(m), table(3)
  integer :: i, j, k, order(n)

  ! `rate` and `work` are read only where they have been set, which takes arithmetic to see.
  rate = 0
  do k = 1, m
    do i = 1, n
      if (a(i,k)*a(i,k) > 0.01d0) rate = a(i,k)/k
      if (a(i,k) > 0.5d0) a(i,k) = a(i,k) - rate
    end do
  end do
  table = [1d0, 2d0, 3d0]
  do i = 1, n
    do k = 1, kind(i)*kind(i)/3 + 1
      work(k) = a(i,k)*k
    end do
    if (b(i) > 2) table(1) = 0
    b(i) = b(i) + work(kind(i)/2 + 1)*table(kind(i))
  end do

  do i = 1, n
    if (b(i) > 0) then
      total = total - b(i)
      wet = wet + 1
    end if
    peak = max(peak, b(i))
    bins(kind(i)) = bins(kind(i)) + 2
    if (a(i,1) < -0.9d0) code = -i
    if (a(i,2) < -0.99d0) cold = .true.
    final = a(i,3)
    order(i) = n + 1 - i
  end do

  do j = 1, n
    a(order(j),1) = a(order(j),1)*b(j)
  end do
end subroutine

subroutine refused(n, m, a, places, scratch, last, total)
  implicit none
  integer, intent(in) :: n, m
  real(8), intent(inout) :: a(n,m), scratch(m), last, total
  integer, intent(out) :: places(n)
  real(8) :: work(m), before
  integer :: i, k, found, taken(2)

  found = 0
  ! REFUSED-DAG: [[#@LINE+1]]:{{.*}} loop 'i.1' as parallel: 'found' is built up from one iteration
  do i = 1, n
    if (a(i,1) > 0) found = found + 1
    places(i) = found
  end do
  before = 0
  ! REFUSED-DAG: loop 'i.2' as parallel: 'before' is built up
  do i = 1, n
    a(i,2) = a(i,1) - before
    before = a(i,1)
  end do
  ! REFUSED-DAG: loop 'i.3' as parallel: 'last' is assigned in some iterations and used after
  do i = 1, n
    if (a(i,1) > 0) last = a(i,2)
  end do
  ! REFUSED-DAG: loop 'i.4' as parallel: 'total' is a real sum with several terms
  do i = 1, n
    do k = 1, m
      total = total + a(i,k)
    end do
  end do
  ! REFUSED-DAG: loop 'i.5' as parallel: 'scratch' is an argument
  ! REFUSED-DAG: loop 'i.5' as parallel: 'work' is written at the same elements
  do i = 1, n
    scratch = a(i,:)
    work = 2*a(i,:)
  end do
  a(1,:) = work
  taken = 0
  ! REFUSED-DAG: loop 'i.6' as parallel: 'taken' is built up
  do i = 1, n
    k = merge(1, 2, a(i,1) > 0)
    taken(k) = taken(k) + 1
    places(i) = taken(k)
  end do
end subroutine
