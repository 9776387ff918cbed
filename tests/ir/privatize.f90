! RUN: %opt %s --emit=loops | FileCheck %s
! RUN: %same %s n=12 m=4 --threads 4 -- --schedule=reference -- --schedule=auto
subroutine columns(n, m, a)
  integer, intent(in) :: n, m
  real(8) :: a(n, m), work(m + 1), stale(m)

  ! The array is written in pieces, on both sides of a branch, before it is read.
  ! CHECK:      map "i.1"
  ! CHECK-NEXT:   transient work(m + 1)
  do i = 1, n
    work(m+1) = 0
    do k = 1, m
      if (a(i,k) > 0) then
        work(k) = a(i,k)
      else
        work(k) = 1
      end if
    end do
    do k = 1, m
      a(i,k) = work(k+1) - work(k)
    end do
  end do

  ! Another loop uses it again, in a recurrence.
  ! CHECK:      map "i.2"
  ! CHECK-NEXT:   transient work(m + 1)
  do i = 1, n
    work(1) = 1
    do k = 1, m
      work(k+1) = work(k)*a(i,k)
    end do
    a(i,1) = work(m+1)
  end do

  ! Here some elements come from an earlier column.
  ! CHECK: scan "i.3"
  stale = 0
  do i = 1, n
    do k = 1, m
      if (a(i,k) > 0) stale(k) = a(i,k)
    end do
    a(i,:) = stale
  end do
end subroutine
