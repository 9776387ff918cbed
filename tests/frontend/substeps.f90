! A column scheme with a run-time direction and sub-steps of its own length in each column. Its
! scalars are set in inner loops that may not run, and the columns are a map all the same.
! RUN: %opt %s --entry substeps | FileCheck %s
! RUN: %same %s n=21 nz=6 bottom=6 top=1 dt=2 --range '*=0.1:1' --common='--entry substeps' \
! RUN:   -- --schedule=none --
! RUN: %opt %s --entry leaking | FileCheck %s --check-prefix=LEAK
! RUN: %same %s n=21 --range levels=0:1 --common='--entry leaking' --
subroutine substeps(n, nz, bottom, top, dt, q, speed)
  implicit none
  integer, intent(in) :: n, nz, bottom, top
  real(8), intent(in) :: dt, speed(n, nz)
  real(8), intent(inout) :: q(n, nz)
  real(8) :: flux(nz), last, step, time, loss
  integer :: i, k, up

  up = 1
  if (bottom > top) up = -1
  ! CHECK: sdf.map "i.1"
  do i = 1, n
    do k = bottom, top, up
      last = 0.1d0*speed(i,k)
    end do
    time = 0
    do while (dt - time > 1d-9)
      step = min(dt - time, 0.5d0/maxval(speed(i,:)*q(i,:)))
      flux = speed(i,:)*q(i,:)*step
      do k = bottom, top, up
        loss = flux(k)*last
        q(i,k) = q(i,k) - loss
      end do
      time = time + step
    end do
  end do
end subroutine

! Here a column without levels does see the value of the column before it.
subroutine leaking(n, levels, x)
  implicit none
  integer, intent(in) :: n, levels(n)
  real(8), intent(inout) :: x(n)
  real(8) :: last
  integer :: i, k

  last = 5
  ! LEAK: sdf.scan "i.1"
  do i = 1, n
    do k = 1, levels(i)
      last = x(i)*k
    end do
    do k = 0, levels(i)
      x(i) = x(i) + last
    end do
  end do
end subroutine
