! Every part of an assignment is evaluated before any element of its target changes.
! RUN: %hosted %s assignment -- --entry work
! gfortran 12 makes no copy for a defined assignment, nor of an allocatable component in parentheses.
! RUN: %hosted %s assignment -DCOPIES --reference flang --builds strict -- --entry work
module assignment
  implicit none
  type :: pair
    integer :: first, second
    integer, allocatable :: more(:)
  end type
  type :: link
    integer :: next, weight
  end type
  interface assignment(=)
    module procedure swap_into
  end interface
  type :: flipped
    integer :: left, right
  end type
contains
  subroutine swap_into(to, from)
    type(flipped), intent(inout) :: to
    type(flipped), intent(in) :: from
    to%left = from%right
    to%right = from%left
  end subroutine

  elemental subroutine add_to(x, y)
    integer, intent(inout) :: x
    integer, intent(in) :: y
    x = x + y
  end subroutine

  subroutine cross(x, y)
    type(pair), intent(inout) :: x
    type(pair), intent(in) :: y
    x%first = y%second
    x%second = y%first
    x%more(1) = y%more(2)
    x%more(2) = y%more(1)
  end subroutine

  subroutine spoil(x)
    type(link), value :: x
    x%next = -1
  end subroutine

  subroutine work(n, out)
    integer, intent(in) :: n
    integer, intent(inout) :: out(n, 15)
    integer, target :: p(n)
    integer, pointer :: q(:)
    integer :: i
    type(pair) :: r
    type(link) :: links(n)
    type(flipped) :: f

    call reset()
    p(p) = [(i, i = 1, n)]
    out(:,1) = p
    call reset()
    p = p(p)
    out(:,2) = p
    call reset()
    where (p > 2) p(p) = -p
    out(:,3) = p
    call reset()
    q => p(n:1:-1)
    p(q) = p
    out(:,4) = p
    call reset()
    forall (i = 1:n) p(p(i)) = i
    out(:,5) = p
    call reset()
    forall (i = 2:n, p(i-1) > 2) p(i) = 0
    out(:,6) = p
    out(:,7) = p
    forall (i = 2:n) out(i,7) = out(i-1,7) + 1
    call reset()
    p = behind(p)
    out(:,8) = p
    call reset()
    call add_to(p, (p(n:1:-1)))
    out(:,9) = p
    call reset()
    call add_to(p(2:), 2*p(:n-1))
    out(:,10) = p
    call reset()
    p(:p(2)) = p(2) + 1
    where (p > p(n:1:-1))
      p = 0
    elsewhere (p(n:1:-1) == 0)
      p = -1
    end where
    out(:,11) = p
    call reset()
    links%next = p
    links%weight = 0
    links(links%next)%next = [(i, i = 1, n)]
    out(:,12) = links%next
    r%first = 1
    r%second = 2
    r%more = [3, 4]
    call cross(r, (r))
    call spoil(links(1))
    f%left = 5
    f%right = 6
    f = f
    out(:3,13) = [r%first, r%second, links(1)%next]
#ifdef COPIES
    out(4:7,13) = [r%more(1), r%more(2), f%left, f%right]
#endif
    out(:,14) = p
    out(out(:,14),14) = 10*p
    call reset()
    p(shifted()) = 2*p
    out(:,15) = p
  contains
    subroutine reset()
      do i = 1, n
        p(i) = mod(i, n) + 1
      end do
    end subroutine

    elemental integer function behind(k)
      integer, intent(in) :: k
      behind = p(mod(k + n - 3, n) + 1)
    end function

    pure function shifted()
      integer :: shifted(n)
      shifted = p
    end function
  end subroutine
end module
#ifdef HOST
program host
  use HOST, only: work
  integer :: out(7, 15) = 0
  call work(7, out)
  print '(7i4)', out
end program
#endif
