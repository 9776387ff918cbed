! The idioms of ICON's physics in one kernel: records that point at the arguments, tables,
! array-valued functions, a search for the first level, and a gather list.
! RUN: %opt %s --entry idioms --guard WET=gather.f90:52 --guard DEEP=deep | FileCheck %s
! RUN: %same %s n=37 nz=9 first=3 last=35 dt=0.1 --shape '*=37x9' --common='--entry idioms' \
! RUN:   -- --schedule=none -- -- --schedule=reference
! RUN: %opt %s --entry lists | FileCheck %s --check-prefix=LISTS
! RUN: %same %s n=29 nz=4 --common='--entry lists' -- --schedule=none --
! RUN: %opt %s --entry neighbours | FileCheck %s --check-prefix=KEPT
! RUN: %same %s n=29 --common='--entry neighbours' -- --schedule=none --
module gathering
  implicit none
  integer, parameter :: order(2) = [2, 1]
  real(8), parameter :: law(2, 2) = reshape([1.5d0, 0.25d0, 0.75d0, 0.5d0], [2, 2])
  type :: tracer
    real(8), pointer :: q(:,:), ground(:)
  end type
contains
  pure function settle(coefficients, q, inflow) result(new)
    real(8), intent(in) :: coefficients(2), q, inflow
    real(8) :: new(2)
    new(2) = coefficients(1)*q*coefficients(2)
    new(1) = q + inflow - new(2)
  end function

  ! CHECK:     sdf.program @idioms
  ! CHECK-NOT: sdf.transient "level"
  ! CHECK:     sdf.scan "k.1"
  ! CHECK:       sdf.map "i.1"
  ! CHECK:         sdf.guard "WET"
  ! CHECK:         sdf.guard "DEEP"
  ! CHECK:     sdf.map "k.2"
  ! CHECK:       sdf.map "i.2"
  ! CHECK:         sdf.read %listed[%i, %k]
  ! CHECK:         sdf.read %deep[%i, %k]
  ! CHECK:     sdf.scan "k.3"
  ! CHECK:       sdf.map "i.3"
  subroutine idioms(n, nz, first, last, dt, t, a, b, ground_a, ground_b)
    integer, intent(in) :: n, nz, first, last
    real(8), intent(in) :: dt
    real(8), intent(inout) :: t(:,:)
    real(8), intent(inout), target :: a(:,:), b(:,:)
    real(8), intent(out), target :: ground_a(:), ground_b(:)
    type(tracer) :: tracers(2)
    integer :: level(n*nz), column(n*nz), top(n, 2), count, i, k, j, s, which
    logical :: deep(n*nz)
    real(8) :: rate(2, 2), new(2)

    tracers(1)%q => a(:,:); tracers(1)%ground => ground_a(:)
    tracers(2)%q => b(:,:); tracers(2)%ground => ground_b(:)
    count = 0
    do k = nz, 1, -1; do i = first, last
      if (max(tracers(1)%q(i,k), tracers(2)%q(i,k)) > 0.3d0) then
        count = count + 1
        level(count) = k
        column(count) = i
        deep(count) = t(i,k) > 0
      end if
      do s = 1, 2
        which = order(s)
        if (k == nz) then
          top(i,which) = nz + 1
          tracers(which)%ground(i) = 0
        end if
        if (tracers(which)%q(i,k) > 0.6d0) top(i,which) = k
      end do
    end do; end do

    do j = 1, count
      k = level(j)
      i = column(j)
      rate = 0
      rate(1,2) = t(i,k)*a(i,k)
      if (deep(j)) rate(2,1) = b(i,k)
      do s = 1, 2
        tracers(s)%q(i,k) = tracers(s)%q(i,k) + dt*(sum(rate(:,s)) - sum(rate(s,:)))
      end do
    end do

    do k = 1, nz
      do i = first, last
        if (k < minval(top(i,:))) cycle
        do s = 1, 2
          which = order(s)
          if (k >= top(i,which)) then
            new = settle(law(:,which), tracers(which)%q(i,k), tracers(which)%ground(i))
            tracers(which)%q(i,k) = new(1); tracers(which)%ground(i) = new(2)
          end if
        end do
        t(i,k) = t(i,k) + ground_a(i)*t(i,min(k + 1, nz))
      end do
    end do
  end subroutine

  ! Lists for each level: two at once, a packed work array, a running sum, and a second use.
  ! LISTS-NOT: sdf.transient "warm"
  ! LISTS-NOT: sdf.transient "cold"
  subroutine lists(n, nz, a, total)
    integer, intent(in) :: n, nz
    real(8), intent(inout) :: a(0:n-1, nz), total
    integer :: warm(n), cold(n), nwarm, ncold, i, j, k
    real(8) :: packed(n)

    do k = 1, nz
      nwarm = 0
      ncold = 1
      do i = 0, n - 1
        if (a(i,k) > 0) then
          nwarm = nwarm + 1
          warm(nwarm) = i
        else if (a(i,k) < -0.4d0) then
          cold(ncold) = i
          ncold = ncold + 1
        end if
      end do
      do j = 1, nwarm
        packed(j) = a(warm(j),k)*3
      end do
      do j = 1, ncold - 1
        total = total*0.5d0 + a(cold(j),k)
      end do
      do j = 1, nwarm
        a(warm(j),k) = packed(j) - 1
      end do

      nwarm = 0
      do i = n - 1, 0, -2
        if (a(i,k) > 0.5d0) then
          nwarm = nwarm + 1
          warm(nwarm) = i
        end if
      end do
      do j = 1, nwarm
        a(warm(j),k) = total
      end do
    end do
  end subroutine

  ! An entry's place in the list matters here, so the list stays.
  ! KEPT: sdf.transient "list"
  subroutine neighbours(n, a)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n)
    integer :: list(n), count, i, j

    count = 0
    do i = 1, n
      if (a(i) > 0) then
        count = count + 1
        list(count) = i
      end if
    end do
    do j = 1, count
      a(list(j)) = a(list(max(j - 1, 1))) + j
    end do
  end subroutine
end module
