! RUN: %opt %s --entry beam --sdf-unswitch --emit=loops | FileCheck %s
! RUN: %opt %s --entry beam --sdf-unswitch=most=4 --emit=loops 2>&1 | FileCheck %s --check-prefix=KEPT
! RUN: %opt %s --entry by_data --sdf-unswitch --emit=loops 2>&1 | FileCheck %s --check-prefix=KEPT
! RUN: %same %s n=13 m=5 top=1 mode=1 --common '--entry beam' -- --sdf-unswitch -- --schedule=auto
! RUN: %same %s n=13 m=5 top=1 mode=2 --common '--entry beam' -- --sdf-unswitch
! RUN: %same %s n=13 m=5 top=5 mode=1 --common '--entry beam' -- --sdf-unswitch
! RUN: %same %s n=13 m=5 top=5 mode=2 --common '--entry beam' -- --sdf-unswitch -- --schedule=auto

! The levels lie either way up, and the result goes to either array. The sum leaves the copies.
! CHECK:      if mode
! CHECK-NEXT:   if top
! CHECK:          scan "{{.*}}" k = m .. 1 step -1
! CHECK:        else
! CHECK:          scan "{{.*}}" k = 1 .. m
! CHECK:      else
! CHECK-NEXT:   if top
subroutine beam(n, m, top, mode, a, b, c, total)
  integer, intent(in) :: n, m, top, mode
  real(8), intent(in) :: a(n, m)
  real(8) :: b(n, m), c(n, m), total, w(n, m), flux(n), s
  integer :: i, j, k, first, last, step
  first = merge(m, 1, top == 1)
  last = merge(1, m, top == 1)
  step = merge(-1, 1, top == 1)
  flux = 1
  do j = 1, m
    k = merge(j, m + 1 - j, top == 1)
    do i = 1, n
      flux(i) = flux(i)*a(i,k)
      w(i,k) = flux(i)
    end do
  end do
  s = 0
  do k = first, last, step
    s = s/2 + k
    do i = 1, n
      flux(i) = flux(i) + w(i,k)*s
      if (mode == 1) then
        b(i,k) = flux(i)
      else
        c(i,k) = flux(i)
      end if
    end do
  end do
  total = s + first
end subroutine

! The loop changes what the choice depends on.
! KEPT: sdf-unswitch did nothing
subroutine by_data(m, down, a)
  integer, intent(in) :: m
  logical :: down
  real(8) :: a(m)
  integer :: j
  do j = 1, m
    a(merge(j, m + 1 - j, down)) = j
    down = a(1) > 0
  end do
end subroutine
