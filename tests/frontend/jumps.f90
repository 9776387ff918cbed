! EXIT, CYCLE, RETURN, GOTO, SELECT CASE and DO WHILE become structured control flow.
! RUN: %same %s n=41 nz=7 step=2 --range code=-2:9 -- --schedule=none --
! RUN: %same %s n=5 nz=0 step=-3 --range code=-2:9 -- --schedule=none
! RUN: %opt %s | FileCheck %s
subroutine jumps(n, nz, step, a, code, r, found)
  implicit none
  integer, intent(in) :: n, nz, step, code(n)
  real(8), intent(inout) :: a(n, nz)
  real(8), intent(out) :: r(n, 6)
  integer, intent(out) :: found(n, 4)
  integer :: i, k, j, iteration
  real(8) :: x, left

  ! CHECK: sdf.map "i.1"
  columns: do i = 1, n
    r(i,:) = 0
    found(i,:) = 0
    ! A search stays a loop over levels, and its variable keeps the place where it stopped.
    ! CHECK: sdf.scan "k.1"
    do k = 1, nz
      if (a(i,k) < -0.5d0) cycle
      if (a(i,k) > 0.7d0) exit
      r(i,1) = r(i,1) + a(i,k)
    end do
    found(i,1) = k

    outer: do k = nz, 1, -1
      do j = 1, k
        if (a(i,j) > 0.9d0) exit outer
        if (a(i,j) < -0.6d0) cycle outer
        if (a(i,j)*a(i,k) < -0.7d0) cycle columns
        r(i,2) = r(i,2) + a(i,j)*k
      end do
      r(i,2) = r(i,2)/2
    end do outer
    found(i,2) = k

    select case (code(i))
    case (:-1)
      r(i,3) = -1
    case (1, 3:5)
      r(i,3) = 2
      if (code(i) == 4) goto 10
    case (8:)
      r(i,3) = 3
    case default
      r(i,3) = 4
    end select
    r(i,3) = r(i,3)*1.5d0
10  continue

    ! CHECK: scf.while
    left = 1 + r(i,3)**2
    do while (left > 0.3d0)
      do j = 1, nz
        x = a(i,j)*left
        r(i,4) = r(i,4) + x
      end do
      left = left*0.6d0
      r(i,4) = r(i,4) + left
    end do

    ! An iteration to convergence does not run on to its limit.
    ! CHECK: scf.while
    x = 1
    do iteration = 1, huge(1) - 1
      left = x
      x = (x + (2 + abs(r(i,1)))/x)/2
      if (abs(x - left) < 1d-9) exit
    end do
    found(i,3) = iteration

    j = 0
20  j = j + 2
    x = x*1.25d0
    if (j < code(i)) goto 20
    r(i,5) = x + clipped(r(i,1))

    do k = merge(1, nz, step > 0), merge(nz, 1, step > 0), step
      r(i,6) = r(i,6)*0.5d0 + a(i,k)
    end do
    found(i,4) = k
    call scale(a(i,:))
  end do columns

contains
  real(8) function clipped(value)
    real(8), intent(in) :: value
    clipped = 1
    if (value > 1) return
    clipped = -1
    if (value < -1) return
    clipped = value
  end function

  subroutine scale(column)
    real(8), intent(inout) :: column(:)
    integer :: level
    do level = 1, size(column)
      if (column(level) < -0.8d0) return
      column(level) = column(level)*x
    end do
    if (nz > 0) column(1) = 7
  end subroutine
end subroutine
