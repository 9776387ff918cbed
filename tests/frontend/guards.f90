! A guard is named from outside the source. Switched off, it gives what the source would with the
! condition written as a constant, which -DOFF does for gfortran.
! DEFINE: %{guards} = --guard A=wet --guard B=guards.f90:36 --guard C=!guards.f90:41 --guard D=half::strong
! RUN: %opt %s %{guards} | FileCheck %s
! RUN: %same %s n=33 -- %{guards}
! RUN: %same %s n=33 --left="--emit=baseline --fc='gfortran -O0 -ffp-contract=off' -DOFF" -- %{guards} \
! RUN:   --sdf-guard='name=A mode=off' --sdf-guard='name=B mode=off' --sdf-guard='name=C mode=off' \
! RUN:   --sdf-guard='name=D mode=off'

! RUN: not %opt %s --guard A=dry --guard B=guards.f90:3 --guard C=strong 2>&1 | FileCheck %s --check-prefix=BAD
! BAD: guard A: the entry reaches no logical variable 'dry'
! BAD: guard B: no IF that the entry reaches starts at guards.f90:3
! BAD: guard C: 'strong' is ambiguous; write one of guards::strong, half::strong
! RUN: not %opt %s --guard A=unused 2>&1 | FileCheck %s --check-prefix=UNUSED
! UNUSED: guard A: unused has no effect on the entry's results
! RUN: not %opt %s --guard 'A B=wet' 2>&1 | FileCheck %s --check-prefix=USAGE
! USAGE: --guard needs NAME=[!]WHERE
#ifdef OFF
#define UNLESS_OFF(condition, value) value
#else
#define UNLESS_OFF(condition, value) condition
#endif
subroutine guards(n, x, y)
  implicit none
  integer, intent(in) :: n
  real(8), intent(inout) :: x(n), y(n)
  logical :: wet(n), strong, unused
  integer :: i

  ! CHECK: %A = sdf.guard "A"
  ! CHECK: sdf.write %A, %wet
  wet = UNLESS_OFF(x > 0, .true.)
  do i = 1, n
    if (wet(i) .or. y(i) > 0.9d0) x(i) = x(i) + 1
    ! CHECK: sdf.guard "B"
    if (UNLESS_OFF(.not. y(i) > 0, .true.)) then
      y(i) = y(i) - x(i)
    end if
    ! CHECK: %[[LOW:.*]] = arith.cmpf olt
    ! CHECK: sdf.guard "C" negated %[[LOW]]
    if (UNLESS_OFF(y(i) < -1, .false.)) & ! the rest is skipped
      cycle
    strong = x(i) > 1.5d0
    if (.not. strong) y(i) = half(y(i))
  end do
contains
  real(8) function half(value)
    real(8), intent(in) :: value
    logical :: strong
    ! CHECK: sdf.guard "D"
    strong = UNLESS_OFF(value > 0.2d0, .true.)
    half = merge(value/2, value, strong)
  end function
end subroutine
