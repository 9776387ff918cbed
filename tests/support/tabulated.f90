! An initialiser that fills tables of several types, and entries that look values up.
module tabulated
  implicit none
  private
  public :: prepare, look_up, weigh, gain, calls
  real(8), allocatable :: table(:)
  logical :: steep(100)
  real(8) :: work(100), smoothed(100), total
  integer :: rows
  real(8) :: gain(3) = 1
  integer :: calls(2) = 0
contains
  subroutine prepare(length, growth, profile)
    integer, intent(in) :: length
    real(8), intent(in) :: growth, profile(:)
    integer :: j
    if (length < 2) error stop "a table needs two rows"
    rows = length
    allocate(table(length))
    table(1) = growth
    do j = 2, length
      table(j) = table(j - 1) + growth
    end do
    total = 0
    do j = 1, 100
      work(j) = 2*profile(j)
    end do
    do j = 1, 100
      smoothed(j) = work(j) + work(101 - j)
      steep(j) = profile(j) > 50
      total = total + profile(j)
    end do
  end subroutine

  subroutine look_up(n, row, t)
    integer, intent(in) :: n, row(n)
    real(8), intent(inout) :: t(n)
    integer :: i, j
    do i = 1, n
      j = mod(row(i), 100) + 1
      t(i) = t(i) + table(min(row(i), rows)) + smoothed(j)
      if (steep(j)) t(i) = t(i) - total
    end do
  end subroutine

  ! Needs no initialiser, but the host's variables.
  subroutine weigh(n, t)
    integer, intent(in) :: n
    real(8), intent(inout) :: t(n)
    integer :: i
    calls(2) = calls(2) + 1
    do i = 1, n
      t(i) = t(i)*gain(merge(1, 3, t(i) > 0))
    end do
  end subroutine
end module
