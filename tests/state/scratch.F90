! Variables that each call writes before it reads them belong to the call.
! RUN: %hosted %s scheme --builds strict,fast,baseline -- --entry columns --init setup
! RUN: %opt %s --entry columns --init setup 2> %t.err | FileCheck %s
! RUN: FileCheck %s --check-prefix=WARN --implicit-check-not=warning < %t.err
! CHECK:      sdf.program @columns(
! CHECK-NOT:  %grip
! CHECK-NOT:  %column
! CHECK-NOT:  %wet
! CHECK-NOT:  %shared
! CHECK:      sdf.map "i.1"

! With the owner stated, the host gets every value that it can see.
! RUN: %hosted %s scheme -DSTATED --builds strict -- --entry columns --init setup --module-state=host
! The library can own the others, and needs no initialiser for them.
! RUN: %same %s --shape x=6 mode=1 --common='--entry alone --module-state=library' --

! RUN: not %opt %s --entry remembers 2>&1 | FileCheck %s --check-prefix=KEPT --implicit-check-not=error:
module scheme
  implicit none
  ! WARN: scratch.F90:[[@LINE+1]]:{{.*}} warning: the module variable 'shared' is taken as scratch
  real(8) :: shared
  real(8) :: largest, fluxes(5)
  real(8), private :: grip, own, column(3), last, sometimes = 0
  real(8), allocatable, private :: sized(:), passing(:)
  ! KEPT: scratch.F90:[[@LINE+1]]:{{.*}} error: the entry allocates or points 'lazy'
  real(8), allocatable, private :: lazy(:)
contains
  subroutine setup(m)
    integer, intent(in) :: m
    allocate (sized(0:m))
  end subroutine

  real(8) function latest()
    latest = last
  end function

  subroutine columns(q, mode)
    real(8), intent(inout) :: q(5, 3)
    integer, intent(in) :: mode
    logical :: wet = .false.
    integer :: i, k
    allocate (passing(5))
    passing = q(:, 1)
    if (mode > 0) sometimes = q(1, 1)
    last = q(2, 2)
    largest = maxval(q)
    do i = 1, 5
      grip = q(i, 1)/largest
      shared = passing(i) + last
      wet = grip > 0.25d0
      fluxes(i) = 0
      do k = 1, 3
        column(k) = q(i, k)*grip
        sized(k) = shared*k
        fluxes(i) = fluxes(i) + column(k)
      end do
      do k = 1, 3
        if (wet) q(i, k) = column(4 - k) + sized(4 - k) + sometimes + fluxes(i)
      end do
    end do
    deallocate (passing)
  end subroutine

  subroutine alone(x, mode)
    real(8), intent(inout), target :: x(:)
    integer, intent(in) :: mode
    real(8), pointer :: part(:) => null()
    own = mode + x(1)
    part => x(2:)
    part = part*own
  end subroutine

  subroutine remembers(x)
    real(8), intent(inout) :: x(3)
    ! KEPT: scratch.F90:[[@LINE+1]]:{{.*}} error: 'first' keeps its value between calls
    logical :: first = .true.
    ! KEPT: scratch.F90:[[@LINE+1]]:{{.*}} error: 'partly' keeps its value between calls
    real(8), save :: partly(3)
    if (first) x = 0
    first = .false.
    partly(1:2) = x(1:2)
    x = x + partly
    if (allocated(lazy)) x = x + lazy(1:3)
    if (allocated(lazy)) deallocate (lazy)
    allocate (lazy(3))
    lazy = x
  end subroutine
end module

#ifdef HOST
program host
  use HOST, only: setup, columns
  use scheme, only: latest, largest, fluxes, shared
  real(8) :: q(5, 3)
  integer :: i, mode
  call setup(3)
  do mode = 1, 0, -1
    q = reshape([(16 - i + mode, i = 1, 15)], shape(q))
    q(1, 1) = 32
    call columns(q, mode)
    print *, q, latest(), largest, fluxes
#ifdef STATED
    print *, shared
#endif
  end do
end program
#endif
