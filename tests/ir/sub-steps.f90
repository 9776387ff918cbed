! RUN: %opt %s --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=5 first=1 last=5 --threads 3 -- --schedule=auto
! RUN: %same %s n=11 m=5 first=5 last=2 --threads 3 -- --schedule=auto

! The columns are independent, although the levels run either way, `rate` is left over from a loop,
! `x` lives in a WHILE, and every column reads the first element of `fill`.
! CHECK-NOT:  transient fill
! CHECK:      map "i.1"
! CHECK-NEXT:   transient speed(m)
subroutine columns(n, m, first, last, dt, q)
  integer, intent(in) :: n, m, first, last
  real(8) :: dt, q(n, m), speed(m), fill(n), rate, x, time
  integer :: way
  fill = dt
  way = 1
  if (first > last) way = -1
  do i = 1, n
    do k = first, last, way
      rate = q(i,k)*fill(1)
      speed(k) = abs(q(i,k))
    end do
    time = 0
    do while (time < 1)
      do k = first, last - way, way
        x = speed(k+way) - speed(k)
        q(i,k) = q(i,k) + x
      end do
      do k = first, last, way
        q(i,k) = q(i,k)*rate
      end do
      time = time + 0.3d0 + speed(first)
    end do
  end do
end subroutine
