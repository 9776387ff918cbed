! CSHIFT, EOSHIFT, PACK, UNPACK, NORM2, FINDLOC, and the BACK and optional MASK of reductions.
! RUN: %same %s n=7 m=5 --range j=-9:9 --common='--entry shifts' -- --schedule=none --
! RUN: %same %s n=9 m=6 --common='--entry searches' -- --schedule=none --
! RUN: %same %s n=9 m=6 --range a=-3:3 --rtol 4e-16 --common='--entry norms' -- --schedule=none --
module moves
  implicit none
contains
  subroutine shifts(n, m, a, j, r)
    integer, intent(in) :: n, m, j(n)
    real(8), intent(inout) :: a(n,m)
    real(8), intent(out) :: r(n,m,5)
    r(:,:,1) = cshift(a, 1) - 2*cshift(a, -m - 2, dim=2)
    r(:,:,2) = cshift(a, j, 2)
    r(:,:,3) = eoshift(a, 2) + eoshift(a, -1, 7d0, 2)
    r(:,:,4) = eoshift(2*a, j, a(:,1), dim=2)
    r(:,:,5) = merge(1, 0, eoshift(a > 0, j(1)))
    a = cshift(a, -1, 2)
    a(:,1) = eoshift(a(:,1), -1)
  end subroutine

  real(8) function total(v, chosen)
    real(8), intent(in) :: v(:)
    logical, intent(in), optional :: chosen(:)
    total = sum(v, mask=chosen)
  end function

  subroutine searches(n, m, a, j, r, k)
    integer, intent(in) :: n, m, j(n,m)
    real(8), intent(inout) :: a(n,m)
    real(8), intent(out) :: r(n,m), k(n,6)
    logical, allocatable :: chosen(:)
    integer :: i, wet
    r = 0
    k = 0
    do i = 1, n
      wet = count(a(i,:) > 0)
      r(i,1:wet) = pack(a(i,:), a(i,:) > 0)
      k(i,1) = size(pack(j(i,:), j(i,:) == 2)) + sum(pack(a, j == 1 .and. a > a(i,1)))
      k(i,2) = findloc(j(i,:), 3, 1) + 10*findloc(j(i,:), 2d0, 1, mask=a(i,:) > 0, back=.true.)
      k(i,3) = maxloc(j(i,:), 1, back=.true.)
    end do
    k(:,4) = findloc(j, 1, dim=2)
    k(1:2,5) = findloc(a > 0.5d0, .true.)
    k(:,6) = pack(a(:,1), j(:,1) > 1, a(:,2))
    a = unpack(pack(-a, .true.), j == 2, a)
    if (n > 100) chosen = j(:,1) > 1
    k(3,5) = total(a(:,1), chosen)
    if (n > 1) chosen = j(:,1) > 1
    k(4,5) = total(a(:,1), chosen)
  end subroutine

  subroutine norms(n, m, a, r, whole)
    integer, intent(in) :: n, m
    real(8), intent(in) :: a(n,m)
    real(8), intent(out) :: r(n), whole(2)
    r = norm2(a, dim=2)
    whole = [norm2(a), norm2(a(:,1)*1d200)]
  end subroutine
end module
