! ALLOCATE, pointers, local derived types, constants, and the ways of passing arrays.
! RUN: %same %s n=6 m=5 --common='--entry storage' -- --schedule=none --
! RUN: %same %s n=6 m=5 --common='--entry passing' -- --schedule=none --
module things
  implicit none
  type :: species
    real(8) :: mass = 2, speed(0:1) = [3, 4]
    integer :: charge
  contains
    procedure :: momentum
  end type
  type, extends(species) :: ion
    real(8) :: level = 7
  end type
  type :: state
    type(species) :: main
    real(8), allocatable :: work(:)
    real(8), pointer :: field(:,:) => null()
  end type
  type(species), parameter :: known(2) = [species(1.5d0, [0.5d0, 0.25d0], 1), species(charge=-2)]
  logical, parameter :: active(3) = [.true., .false., .true.]
  real(8), parameter :: table(2, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  real(8), private :: never_set = 9.5d0

  interface grow
    module procedure grow_one, grow_all
  end interface
contains
  subroutine storage(n, m, a, r)
    integer, intent(in) :: n, m
    real(8), intent(inout), target :: a(n, m)
    real(8), intent(out) :: r(n, 8)
    real(8), allocatable :: w(:), copy(:,:)
    real(8), pointer :: p(:), q(:)
    real(8) :: fixed(3) = [7, 8, 9]
    type(state) :: s
    type(species) :: cells(n), one
    type(ion) :: charged
    integer :: i, status

    r = 0
    if (n < 2) return
    if (.not. allocated(w)) allocate (w(-1:n-2), stat=status)
    if (status /= 0) return
    w = a(:, 1)
    r(:, 1) = w + lbound(w, 1)
    deallocate (w)
    w = a(2:, 2)
    r(2:, 2) = w*size(w)
    allocate (copy, source=a)

    ! Two pointers into one array overlap.
    p => a(1:n-1, 3)
    q(0:) => a(2:n, 3)
    q = p + q(0)
    r(:, 3) = a(:, 3) - copy(:, 3)

    allocate (s%work(n))
    if (.not. associated(s%field)) s%field => a
    s%work = s%field(:, 4)*s%main%mass + s%main%speed(1)
    r(:, 4) = s%work

    one = known(2)
    do i = 1, n
      cells(i)%charge = i
      cells(i)%speed(0) = cells(i)%speed(0)*a(i, 5)
      if (active(mod(i, 3) + 1)) cells(i) = known(mod(i, 2) + 1)
      r(i, 5) = table(mod(i, 2) + 1, mod(i, 3) + 1) + fixed(mod(i, 3) + 1) + never_set
      block
        real(8), allocatable :: part(:)
        allocate (part(i))
        part = a(1:i, 1)
        r(i, 6) = sum(part)
      end block
    end do
    r(:, 7) = cells%mass*cells%charge + one%charge
    r(:, 8) = cells%speed(0) + charged%momentum()*charged%level
  end subroutine

  real(8) function momentum(self)
    class(species), intent(in) :: self
    momentum = self%mass*self%speed(1)
  end function

  subroutine passing(n, m, a, b, r)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(:,:)
    real(8), intent(inout) :: r(n)
    integer :: i

    do i = 1, m
      call column(n, a(1, i))
    end do
    call column(n*m, a)
    call column(n + 2, a(3, 2))
    call column(m, a(2, :))
    call plane(n, m, b)
    call plane(m, n, a)
    call assumed_size(n, a(1, 2))
    call grow(r)
    call grow(r, by=a(1, 1))
    do i = 1, n
      call grow(r(i), 0.5d0)
      call maybe(a(i, 1), r(i))
    end do
    call pair(a(:, 1), a(:, 2))
  end subroutine

  subroutine column(count, x)
    integer, value :: count
    real(8) :: x(0:count-1)
    do while (count > 1)
      count = count - 1
      x(count) = x(count) + 0.5d0*x(count-1)
    end do
  end subroutine

  subroutine plane(rows, columns, x)
    integer :: rows, columns
    real(8) :: x(rows, columns)
    x(:, columns) = x(:, columns) - x(rows, 1)
  end subroutine

  subroutine assumed_size(rows, x)
    integer :: rows
    real(8) :: x(rows, *)
    x(2, 3) = x(1, 1)
  end subroutine

  subroutine grow_all(x, by)
    real(8), intent(inout) :: x(:)
    real(8), intent(in), optional :: by
    integer :: i
    do i = 1, size(x)
      call grow_one(x(i), by)
    end do
  end subroutine

  subroutine grow_one(x, by)
    real(8), intent(inout) :: x
    real(8), intent(in), optional :: by
    x = x + 1
    if (present(by)) x = x*by
  end subroutine

  ! Without an INTENT, a value that is not replaced survives.
  subroutine maybe(x, y)
    real(8) :: x, y
    if (x > 0) y = x
  end subroutine

  elemental subroutine pair(x, y)
    real(8), intent(inout) :: x
    real(8), intent(out) :: y
    y = x*x
    x = -x
  end subroutine
end module
