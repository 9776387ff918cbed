! The initialisers run natively, and the library reads the PRIVATE variables where they lie.
! DEFINE: %{lift} = --entry work --init configure --init tabulate --init stamp
! RUN: %hosted %s scheme --builds strict,fast,baseline -- %{lift} 2>&1 | FileCheck %s
! RUN: %hosted %s scheme --builds strict --compiler='gfortran -O3' -- %{lift}
! RUN: %hosted %s scheme --builds strict --compiler='flang -O3' -- %{lift}
! RUN: %hosted %s scheme -DPURE_ENTRY --builds strict --compiler='gfortran -O3' -- \
! RUN:   --entry look_up --init configure --init tabulate --init stamp
! CHECK-NOT: warning
! CHECK: 1 no levels

! Without the original's storage there is no program, rather than one that reads zeros.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: graupel-opt %s %{lift} --emit=shared -o libk.so
! RUN: gfortran -shared -fPIC %s -o liboriginal.so
! RUN: not gfortran k_mod.f90 %S/Inputs/empty.f90 -L. -lk -loriginal 2>&1 | FileCheck %s --check-prefix=LINK
! LINK: undefined reference to `__scheme_MOD_
module scheme
  implicit none
  private
  public :: configure, tabulate, choose, work, look_up, report
  type :: node
    integer :: weight = 2
    type(node), pointer :: next => null()
  end type
  type :: settings
    character(5) :: label = 'plain'
    complex :: unused
    type(node) :: first
    class(*), allocatable :: anything
    procedure(), pointer, nopass :: hook => null()
    real(8), allocatable :: profile(:)
    real(4) :: gain = 1
  end type
  type(settings) :: chosen
  type(settings), allocatable :: extra
  real(8) :: strength = 0.5d0
  real(8), allocatable :: table(:,:)
  real(8), bind(c, name='Bound_Offset') :: offset = 0
  logical(1) :: doubled = .false.
  integer :: levels = 1, recipe = 1, calls = 0
  namelist /group/ strength, doubled, levels
contains
  subroutine configure(unit, why, code)
    integer, intent(in) :: unit
    character(*), intent(out) :: why
    integer, intent(out) :: code
    read (unit, nml=group)
    why = ''
    code = 0
    if (levels < 1) then
      code = 1
      why = 'no levels'
    end if
    offset = offset + 1
  end subroutine

  subroutine tabulate(first, total)
    integer, intent(in) :: first
    real(8), intent(inout) :: total(2)
    integer :: i
    if (allocated(table)) deallocate (table)
    allocate (table(first:4, 2))
    table = reshape([(strength*i, i = 1, size(table))], shape(table))
    chosen%profile = table(:, 2)
    chosen%gain = 3
    chosen%unused = sqrt(cmplx(-1, first))
    if (first < 0) allocate (extra)
    total = total + sum(table)
  end subroutine

  subroutine choose(given)
    integer, intent(in) :: given
    recipe = given
    chosen%first%weight = given
  end subroutine

  subroutine report()
    print *, calls, strength, lbound(table)
  end subroutine

  subroutine work(q)
    real(8), intent(inout) :: q(3, levels)
    integer :: k
    do k = 1, levels
      q(:, k) = q(:, k)*strength + table(1:3, recipe) + chosen%profile(k)*chosen%gain + offset
    end do
    if (doubled) q = chosen%first%weight*q
    if (allocated(extra)) q = q + extra%gain
    calls = calls + 1
  end subroutine

  pure subroutine look_up(q)
    real(8), intent(inout) :: q(3, levels)
    q = q + table(2, recipe)
  end subroutine
end module

subroutine stamp(times)
  real, intent(out) :: times(:)
  times = size(times)
end subroutine

#ifdef HOST
program host
#ifdef PURE_ENTRY
  use HOST, only: configure, tabulate, work => look_up
#else
  use HOST, only: configure, tabulate, work
#endif
  use scheme, only: choose, report
  real(8) :: q(3, 2) = 1, total(2) = 1
  character(12) :: why
  integer :: unit, code
  open (newunit=unit, status='scratch')
  write (unit, '(a)') '&group levels=0 /', '&group levels=2 /', '&group strength=4 doubled=t /'
  rewind (unit)
  call configure(unit, why, code)
  print '(i0,1x,a)', code, why
  call configure(unit, why, code)
  call tabulate(0, total)
  call work(q)
  print *, q, total, code
  call configure(unit, why, code)
  call tabulate(-2, total)
  call choose(2)
  call work(q)
  print *, q, total
  call report()
end program
#endif
