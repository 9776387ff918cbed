! Loops that are longer than the arrays which they index. Only data keep the subscripts in range.
module in_range
  implicit none
contains

  ! b is positive only where the shorter arrays have an element, and never above 9.
  subroutine masked(n, m, a, b, short, levels, columns, nothing)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n,m), short(:,:), levels(:), columns(:), nothing(:)
    real(8), intent(in) :: b(n,m)
    integer :: i, k
    do k = 1, m
      do i = 1, n
        if (b(i,k) > 0) then
          a(i,k) = a(i,k) + short(i,k)*levels(k)
          short(i,k) = b(i,k)
        end if
        if (b(i,k) > 0.5d0 .and. i > 3) a(i,k) = a(i,k) + columns(i - 3)
        if (b(i,k) > 9) a(i,k) = nothing(1) + nothing(i)
      end do
    end do
    do i = 1, n
      do k = 1, m
        if (b(i,k) > 0) columns(i) = columns(i)/2 + a(i,k)
        if (b(i,k) > 9) nothing(i) = nothing(i)*a(i,k)
      end do
    end do
  end subroutine

  subroutine reduced(n, m, a, b, short, levels, columns, nothing)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n,m), short(:,:), levels(:), columns(:), nothing(:)
    real(8), intent(in) :: b(n,m)
    integer :: i, k
    do k = 1, m
      do i = 1, n
        if (b(i,k) > 0) levels(k) = max(levels(k), a(i,k))
        if (b(i,k) > 0) columns(1) = min(columns(1), short(i,k))
        if (b(i,k) > 9) nothing(1) = max(nothing(1), a(i,k))
      end do
    end do
  end subroutine

  ! Here b is not positive at the last level either.
  subroutine leaving(n, m, a, b, short, levels, columns, nothing)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(n,m), short(:,:), levels(:), columns(:), nothing(:)
    real(8), intent(in) :: b(n,m)
    real(8) :: table(3), extra(max(n - 2000, 0))
    integer :: i, k, found, list(n)
    logical :: low(m)
    if (m < 1) return
    do i = 1, n
      do k = 1, 5000
        if (b(i,k) <= 0) exit
        a(i,1) = a(i,1) + short(i,k)
      end do
      k = 1
      do while (b(i,k) > 0)
        a(i,k) = a(i,k) + levels(k)*nothing_or_one(i, b(i,k))
        k = k + 1
      end do
    end do

    low = [(k <= 3, k = 1, m)]
    table = [1d0, 2d0, 3d0]
    do k = 1, m
      if (low(k)) a(:,k) = a(:,k)*table(k)
    end do

    found = 0
    do i = 1, n
      list(found + 1) = i - 2000
      if (i > 2000) found = found + 1
    end do
    do i = 1, found
      extra(list(i)) = nothing(1)
    end do
    a(:,1) = a(:,1) + sum(extra)

    do i = 1, n
      if (b(i,1) <= 0) return
      columns(i) = a(i,m)
    end do
  contains
    real(8) function nothing_or_one(i, x)
      integer, intent(in) :: i
      real(8), intent(in) :: x
      nothing_or_one = 1
      if (x <= 9) return
      nothing_or_one = nothing(i)
    end function
  end subroutine

  ! Its columns are independent, but the local array may have fewer of them.
  subroutine fewer(n, m, used, a, b)
    integer, intent(in) :: n, m, used
    real(8), intent(inout) :: a(n,m)
    real(8), intent(in) :: b(n,m)
    real(8) :: carried(used)
    integer :: i, k
    carried = 0
    do k = 1, m
      do i = 1, n
        if (used > 0 .and. b(i,k) > 0) then
          carried(i) = carried(i)/2 + b(i,k)
          a(i,k) = carried(i)
        end if
      end do
    end do
  end subroutine

  subroutine summed(x, total)
    real(8), intent(in) :: x(:)
    real(8), intent(out) :: total
    total = sum(x)
  end subroutine
end module
