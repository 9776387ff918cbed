! Pointers whose targets depend on run-time values.
! RUN: %same %s n=9 m=5 --common='--entry by_switch' how=1 -- --schedule=none --
! RUN: %same %s n=9 m=5 --common='--entry by_switch' how=2 --
! RUN: %same %s n=9 m=5 --common='--entry by_switch' how=3 --
! RUN: %same %s n=9 m=5 --common='--entry in_loops' -- --schedule=none --
! RUN: %same %s n=9 m=4 --common='--entry in_loops' --
! RUN: %same %s n=19 --common='--entry by_column' -- --schedule=none --
!
! The column loops stay parallel.
! RUN: %opt %s --entry by_switch --schedule=none | FileCheck %s --implicit-check-not='sdf.scan "i'
! CHECK: sdf.map "i.1"
module aims
  implicit none
  type :: layer
    real(8) :: depth, flux(2)
  end type
contains
  subroutine add_ramp(n, v)
    integer, intent(in) :: n
    real(8), intent(inout) :: v(n)
    integer :: j
    v = v + [(j, j = 1, n)]
  end subroutine

  subroutine by_switch(n, m, how, a, b, c, found)
    integer, intent(in) :: n, m, how
    real(8), intent(inout), target :: a(n,m), b(n,m,2), c(n)
    logical, intent(out) :: found(4)
    real(8), target :: own(n,m)
    real(8), pointer :: field(:,:), above(:), below(:), extra(:)
    integer :: i, k

    own = 1
    nullify (extra)
    select case (how)
    case (1)
      field => a
    case (2)
      field => b(:,:,2)
      extra => c(n:1:-1)
    case default
      field(1:,1:) => own
    end select
    do k = 1, m - 1
      if (how > 1) then
        above => field(:,k)
        below => field(:,k+1)
      else
        above => field(:,m-k+1)
        below => field(:,m-k)
      end if
      do i = 1, n
        below(i) = below(i) + above(i)/2
      end do
    end do
    found = [associated(extra), associated(field, own), associated(below, own(:,m)), associated(above, own(:,m))]
    if (associated(extra)) extra = extra + 3*below
    call add_ramp(n*m, field)
    ! Both sides may be one array.
    field(2:,:) = a(:n-1,:) + field(2:,:)
    c = c + own(:,m)
  end subroutine

  subroutine in_loops(n, m, a, b, c)
    integer, intent(in) :: n, m
    real(8), intent(inout), target :: a(n,m), b(n), c(n)
    real(8), pointer :: old(:), new(:), spare(:), row(:)
    integer :: k

    old => b
    new => c
    do k = 1, m
      new(2:) = (old(2:) + old(:n-1))/2 + a(2:,k)
      spare => old
      old => new
      new => spare
    end do
    a(:,1) = old - 2*new

    do k = 2, m
      row => a(:,k)
      row = row + a(:,k-1)
    end do
    b = b + row

    row => c
    do k = 1, m
      if (a(2,k) > 0.5d0 .and. k > 2) exit
      row => a(:,k)
    end do
    row = row*3

    k = 0
    do while (sum(abs(old)) > 0.1d0 .and. k < 7)
      new = old/3
      spare => old
      old => new
      new => spare
      k = k + 1
    end do
    old(1) = k
  end subroutine

  subroutine by_column(n, x, y, z)
    integer, intent(in) :: n
    real(8), intent(inout), target :: x(n), y(n)
    real(8), intent(out) :: z(n)
    type(layer), target :: wet, dry
    type(layer), pointer :: ground
    real(8), pointer :: larger
    integer :: i

    wet = layer(1d0, [2d0, 3d0])
    dry = layer(4d0, [5d0, 6d0])
    do i = 1, n
      larger => x(i)
      ground => dry
      if (y(i) > x(i)) then
        larger => y(i)
        ground => wet
      end if
      larger = larger*ground%depth
      ground%flux = ground%flux(2:1:-1) + larger
      z(i) = wet%flux(1) - dry%flux(2)
    end do
  end subroutine
end module
