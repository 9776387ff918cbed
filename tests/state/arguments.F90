! Arrays of records, LOGICALs of other kinds and assumed sizes, as arguments of the entry.
! RUN: %hosted %s scheme -DRECORDS --builds strict,fast,baseline -- --entry records
! RUN: %hosted %s scheme -DRECORDS --builds strict --compiler='flang -O3' -- --entry records
! RUN: %hosted %s scheme -DBYTES --builds strict,baseline -- --entry bytes
! RUN: %hosted %s scheme -DSIZES --builds strict,fast,baseline -- --entry sizes
! RUN: not %opt %s --entry refused 2>&1 | FileCheck %s
! RUN: not %opt %s --entry unbounded 2>&1 | FileCheck %s --check-prefix=UNBOUNDED
module types
  use iso_c_binding, only: c_bool
  type :: limit
    real(4) :: value
  end type
  type :: trait
    logical(c_bool) :: inert
    real(8) :: mass, rates(0:2)
    type(limit) :: limits(2)
    integer :: hits
    real(8), allocatable :: ragged(:)
  end type
  type(trait), allocatable :: known(:)
end module

module scheme
  use types
  implicit none
contains
  subroutine records(w, traits, n, grid, held, more)
    real(8), intent(inout) :: w(:,:)
    type(trait), intent(inout) :: traits(:)
    integer, intent(in) :: n
    type(limit), intent(in) :: grid(n, 2)
    type(trait), pointer, intent(in) :: held
    type(trait), intent(in), optional :: more(0:)
    integer :: s
    do s = 1, size(traits)
      if (.not. traits(s)%inert) w(:, s) = w(:, s)*traits(s)%rates + traits(s)%limits(2)%value
      traits(s)%hits = traits(s)%hits + s
      traits(s)%inert = w(1, s) > 4
      if (present(more)) w(1, s) = w(1, s) + more(s - 1)%mass
    end do
    traits%mass = traits%mass + grid(n, 2)%value
    if (associated(held)) w(2, 1) = held%rates(1)
    if (allocated(known)) w(3, 1) = known(-1)%mass + size(known)
  end subroutine

  subroutine bytes(w, wanted, mask, any_set, extra) bind(c, name='bytes_in_c')
    real(8), intent(inout) :: w(4)
    logical(c_bool), value :: wanted
    logical(c_bool), intent(inout) :: mask(4)
    logical(c_bool), intent(out) :: any_set
    logical(c_bool), intent(in), optional :: extra
    if (wanted) where (mask) w = -w
    mask = w > 1
    any_set = any(mask)
    if (present(extra)) any_set = any_set .and. extra
  end subroutine

  ! The host's arrays lie side by side, so a size that is too large would be an overlap.
  subroutine sizes(n, m, a, flat, table, spare)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, *), flat(0:*)
    real(8), intent(in) :: table(*)
    real(8), intent(in), optional :: spare(*)
    integer :: i, k
    do k = m, 1, -1
      do i = 1, n
        if (k < m) a(i, k) = a(i, k + 1) + table(min(max(int(a(i, k)), 1), m))
        flat(i - 1 + (k - 1)*n) = a(i, k)
        if (present(spare)) a(i, k) = a(i, k) + spare(i)
      end do
    end do
  end subroutine

  subroutine refused(w, traits)
    real(8), intent(inout) :: w(:)
    type(trait), intent(in) :: traits(:)
    ! CHECK: arguments.F90:[[@LINE+1]]:{{.*}} 'traits%ragged' cannot be passed{{.*}} in an array of records
    w = traits(1)%ragged
  end subroutine

  subroutine unbounded(w, table)
    real(8), intent(inout) :: w(:)
    real(8), intent(in) :: table(*)
    ! UNBOUNDED: arguments.F90:[[@LINE+1]]:{{.*}} error: the size of the argument 'table' is not known
    w(1) = table(int(w(1)))
  end subroutine
end module

#ifdef HOST
program host
#if defined(RECORDS)
  use HOST, only: records
  use types
  type(trait), target :: t(5)
  type(trait), pointer :: p => null()
  type(limit) :: grid(6)
  real(8) :: w(3, 3) = 2
  integer :: s
  do s = 1, 5
    t(s) = trait(s == 3, s, [1, 2, 3]*s, [limit(s), limit(-s)], 10*s)
  end do
  grid%value = [1, 2, 3, 4, 5, 6]
  call records(w, t(1:3), 3, grid, p)
  print *, w, t%hits, t%mass, t%inert
  allocate (known(-1:0), source=t(4:5))
  allocate (p, source=t(2))
  call records(w, t(5:4:-1), 2, grid, p, t(1:2))
  call records(w, t(1:0), 2, grid, p)
  print *, w, t%hits, t%mass, t%inert
#elif defined(BYTES)
  use HOST, only: bytes
  use iso_c_binding, only: c_bool
  real(8) :: w(4) = [1, 2, 3, 4]
  logical(c_bool) :: mask(4) = [.true., .false., .true., .false.], found
  call bytes(w, .true._c_bool, mask, found)
  print *, w, mask, found
  call bytes(w, .false._c_bool, mask, found, .false._c_bool)
  print *, w, mask, found
#elif defined(SIZES)
  use HOST, only: sizes
  real(8) :: all(30)
  integer :: i
  all = [(mod(7*i, 5), i = 1, 30)]
  call sizes(4, 3, all(1), all(13), all(25))
  print *, all
  call sizes(2, 2, all(1), all(5), all(9), all(11))
  call sizes(0, 2, all(1), all(5), all(9))
  print *, all
#endif
end program
#endif
