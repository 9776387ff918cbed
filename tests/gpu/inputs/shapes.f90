! Kernels whose loops have the shapes that a GPU's back end must tell apart. They use only exact
! arithmetic, so strict math gives a CPU's bits. Each has the arguments n, m, a, b and s.
module shapes
  implicit none
contains

  ! Scalar code between maps, which reads and writes arrays and carries a value round a scan.
  subroutine between(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8) :: x
    integer :: i, k
    x = b(1)
    do k = 2, m
      x = x*0.5d0 + a(n, k - 1)
      b(1) = x
      do i = 1, n
        a(i,k) = a(n + 1 - i, k - 1)*x + b(i)
      end do
    end do
    s = x
  end subroutine

  ! For most m, a column reads what another left in w, so the fallback runs.
  subroutine switched(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8) :: w, flux(n)
    integer :: i, k
    w = s
    flux = b
    do k = 1, 2
      do i = 1, n
        if (m == 7) w = a(i,k)
        b(i) = b(i) + w
      end do
      do i = 1, n
        w = a(i,k)*flux(i)
        flux(i) = w + b(i)
        a(i,k) = flux(i)
      end do
    end do
  end subroutine

  ! The data choose which maps run, and over which range.
  subroutine chosen(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8) :: x
    integer :: i, k, last
    do k = 1, m
      if (a(1,k) > 0) then
        x = a(n,k)
        do i = 1, n
          a(i,k) = -a(i,k)
        end do
      else
        x = 2
        last = max(1, min(n, int(abs(a(n,k))*n)))
        do i = 1, last
          a(i,k) = a(i,k) + b(i)
        end do
      end if
      s = s + x
    end do
  end subroutine

  ! The data say how often the maps run.
  subroutine converge(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    integer :: i
    s = 1
    do while (s > 1d-3)
      do i = 1, n
        b(i) = (a(i,1) + a(n + 1 - i, 1))/4
      end do
      s = 0
      do i = 1, n
        a(i,1) = b(i)
        s = max(s, abs(b(i)))
      end do
    end do
  end subroutine

  ! Private arrays of fixed, run-time and growing size, a table, and a WHILE in a map.
  subroutine private(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8), parameter :: weights(3) = [0.5d0, 2d0, -1d0]
    real(8) :: column(m), few(20)
    integer :: i, k
    do i = 1, n
      do k = 1, m
        column(k) = a(i,k)*weights(1 + mod(i + k, 3))
      end do
      do k = 1, 20
        few(k) = b(i)*k
      end do
      do k = 1, m
        a(i,k) = column(m + 1 - k) + few(1 + mod(i*k, 20)) + lower(column, k) + s**mod(k, 4)
      end do
      do while (abs(b(i)) > 1d-2)
        b(i) = b(i)/3
      end do
    end do
  contains
    pure real(8) function lower(x, k)
      integer, intent(in) :: k
      real(8), intent(in) :: x(k)
      real(8) :: part(k)
      part = 2*x
      lower = part(1 + k/2) - part(1)
    end function
  end subroutine

  ! Sums whose order matters, and updates that may be made in any order.
  subroutine reduce(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8) :: peak
    integer :: i, k, positive
    positive = 0
    peak = -1
    do k = 1, m
      do i = 1, n
        b(i) = b(i) + a(i,k)
      end do
    end do
    do k = 1, m
      do i = 1, n
        if (a(i,k) > 0) positive = positive + 1
        peak = max(peak, a(i,k))
      end do
    end do
    do i = 1, n
      s = s + b(i)
    end do
    s = s + positive*peak
  end subroutine

  ! Levels are independent, and the points of a level exchange values through a private row.
  subroutine rows(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8) :: row(n)
    integer :: i, k
    do k = 1, m
      do i = 1, n
        row(i) = a(i,k)*b(i)
      end do
      row(1) = row(n) + s
      do i = 1, n
        a(i,k) = row(n + 1 - i) - sqrt(abs(row(i)))
      end do
    end do
  end subroutine

  ! A branch that can be packed, between a search and a recurrence.
  subroutine sparse(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8) :: old
    integer :: i, k
    do i = 1, n
      do k = m, 1, -1
        old = a(i,k)
        if (old > 0.3d0) a(i,k) = sqrt(old)/(s + 2)
        if (old > -0.5d0) b(i) = b(i)/2 + a(i,k)
      end do
    end do
  end subroutine

  ! Each column's sweep starts at a level that the data give.
  subroutine late(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    real(8) :: flux
    logical :: wet
    integer :: i, k, first
    do i = 1, n
      first = merge(mod(i/40, 4)*m/3, 2, b(i) > s - 2)
      flux = 0
      do k = 1, m
        if (k >= first) then
          wet = a(i,k) > s - 1
          if (wet) flux = flux/2 + a(i,min(k + 1, m))
          a(i,k) = a(i,k) + flux
        end if
      end do
    end do
  end subroutine

  ! A local array with one row for each column that the data select.
  subroutine compressed(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    call mirror(count(b > s - 1.7d0))
  contains
    subroutine mirror(used)
      integer, intent(in) :: used
      real(8) :: work(0:used, m)
      integer :: i, k
      work(0,:) = s
      do k = 1, m
        do i = 1, used
          work(i,k) = a(i,k)*2
        end do
      end do
      do k = 1, m
        do i = 1, used
          a(i,k) = work(used - i, m + 1 - k) + size(work, 1)
        end do
      end do
    end subroutine
  end subroutine

  ! A local array with an extent that the data give, and that no other array suggests a bound for.
  subroutine substeps(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    call advance(2 + int(4*s))
  contains
    subroutine advance(steps)
      integer, intent(in) :: steps
      real(8) :: history(n, steps)
      integer :: i, step
      do step = 1, steps
        do i = 1, n
          history(i,step) = b(i)*step
        end do
      end do
      do i = 1, n
        a(i,1) = history(n + 1 - i, steps) + history(i, 1 + mod(i, steps))
      end do
    end subroutine
  end subroutine

  ! Fails in the first column that starts above s, and must then not go on.
  subroutine failing(n, m, a, b, s)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n, m), b(n), s
    integer :: i
    do i = 1, n
      if (a(i,1) > s) error stop 'too large'
      b(i) = a(i,1)
    end do
    do i = 1, n
      if (b(n + 1 - i) > s - 0.5d0) error stop 'nearly too large'
      a(i,m) = b(n + 1 - i)
    end do
  end subroutine
end module
