! ALLOCATE under a switch and in a loop, ALLOCATED, and arrays without storage as absent arguments.
! RUN: %same %s n=7 m=3 how=0 --common='--entry switched' -- --schedule=none --
! RUN: %same %s n=7 m=3 how=1 --common='--entry switched' -- --schedule=none --
! RUN: %same %s n=7 m=3 how=2 --common='--entry switched' --
! RUN: %same %s n=7 m=6 --common='--entry repeated' -- --schedule=none --
! RUN: not %opt %s --entry refused 2>&1 | FileCheck %s --implicit-check-not=error:
module stores
  implicit none
  type :: canopy
    real(8) :: height = 2
    real(8), allocatable :: leaves(:)
  end type
contains
  subroutine add(n, m, w, wanted, extra)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: w(n,m,1)
    logical, intent(in) :: wanted
    real(8), intent(inout), optional :: extra(n,m,1)
    if (present(extra)) w = w + extra
    if (wanted) extra = 2*extra
  end subroutine

  subroutine relay(n, m, w, wanted, extra)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: w(:,:)
    logical, intent(in) :: wanted
    real(8), intent(inout), optional :: extra(:,:)
    call add(n, m, w, wanted, extra)
  end subroutine

  subroutine switched(n, m, how, w, sizes)
    integer, intent(in) :: n, m, how
    real(8), intent(inout) :: w(n,m)
    integer, intent(out) :: sizes(3)
    real(8), allocatable :: extra(:,:), either(:), copy(:,:), moved(:)
    type(canopy), allocatable :: trees

    if (how > 0) then
      if (.not. allocated(extra)) allocate (extra(n,m))
      allocate (trees)
      allocate (trees%leaves(0:n))
    end if
    if (how == 1) then
      allocate (either(n), copy(n,m))
    else
      allocate (either(-1:2*n))
    end if
    either = 0.25d0
    if (how > 0) then
      extra = w/3
      trees%leaves = trees%height
      copy = w + 1
    end if
    call relay(n, m, w, how > 0, extra)
    call relay(n, m, w, how > 5)
    call add(n, m, w, how > 1, copy)
    if (allocated(trees)) w(:,1) = w(:,1) + trees%leaves(1:) + extra(:,2)*copy(:,3)
    if (how == 2) call move_alloc(either, moved)
    sizes = 0
    if (allocated(either)) sizes(1:2) = [lbound(either, 1), size(either)]
    if (allocated(moved)) sizes(3) = ubound(moved, 1) + nint(sum(moved))
  end subroutine

  subroutine repeated(n, m, w)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: w(n,m)
    real(8), allocatable :: total(:), last(:), growing(:)
    integer :: k

    do k = 1, m
      if (k > 1 .and. .not. allocated(total)) then
        allocate (total(n))
        total = 0
      end if
      if (allocated(total)) total = total + w(:,k)
      if (allocated(last)) w(:,k) = w(:,k) - last(n:1:-1)
      last = w(:,k)
      if (allocated(growing)) deallocate (growing)
      allocate (growing(k))
      growing = w(1,:k)
      w(2,k) = sum(growing)
    end do
    w(:,1) = total + last
  end subroutine

  subroutine refused(n, w)
    integer, intent(in) :: n
    real(8), intent(inout) :: w(n)
    real(8), allocatable :: wet(:), never(:)
    if (n > 2) allocate (wet(count(w > 0)), source=1d0)
    ! CHECK: allocation.f90:[[@LINE+1]]:{{.*}} error: 'wet' is used outside the IF that computes its size
    if (n > 2) w(1) = sum(wet)
    ! CHECK: allocation.f90:[[@LINE+1]]:{{.*}} error: this uses an argument that is absent, or an array without storage
    w(2) = never(1)
  end subroutine
end module
