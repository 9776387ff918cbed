! Which loops are maps. One entry holds them all, and is also run.
! RUN: %opt %s --emit=loops --remarks | FileCheck %s
! RUN: %same %s n=12 m=4 s=-1 --range at=1:12 --threads 4 -- --schedule=reference -- --schedule=auto
subroutine loops(n, m, s, a, b, at)
  integer, intent(in) :: n, m, s, at(n)
  real(8) :: a(2*n + 1), b(n, m), x, y, z
  logical :: p, q

  ! CHECK: scan "i.1" {{.*}} sequential: 'a' is written at line [[@LINE+2]] and written at line [[@LINE+3]]
  do i = 1, n
    a(i+1) = b(i,1)
    a(i) = b(i,2)
  end do
  ! Even and odd elements never meet. CHECK: map "i.2"
  do i = 1, n
    a(2*i) = a(2*i+1) + a(2*i-1)
  end do
  ! Nor do the two halves. CHECK: map "i.3"
  do i = 1, n
    a(i) = a(n+i)
  end do
  ! Nor a stride and its gaps. CHECK: map "i.4"
  do i = 2, n, 2
    a(i) = a(i-1)
  end do
  ! CHECK: map "i.5" i = n .. 1 step s
  do i = n, 1, s
    a(i) = a(i)*2
  end do
  ! CHECK: scan "i.6"
  do i = n, 2, s
    a(i+s) = a(i)*0.5d0
  end do
  ! CHECK: scan "i.7"
  do i = 1, n
    a(at(i)) = a(at(i)) + i
  end do
  ! CHECK: scan "k.1"
  ! CHECK-NEXT: map "i.8"
  do k = 1, m
    do i = 1, n
      b(i,k) = b(i,k) - b(i,min(k + 1, m))*0.5d0
    end do
  end do
  ! One iteration writes, and no other reads. CHECK: map "i.9"
  do i = 1, n
    if (i == 3) a(n+1) = a(i)
    a(i) = -a(i)
  end do
  ! x is set whenever it is read. CHECK: map "i.10"
  do i = 1, n
    p = b(i,1) > 0
    q = b(i,2) > 0
    if (p) then
      if (q) x = b(i,3)*2
    else
      x = 1
    end if
    b(i,3) = 0
    if (q) a(i) = x
  end do
  ! y is not. CHECK: scan "i.11" {{.*}} 'y' is carried
  y = 3
  do i = 1, n
    p = b(i,1) > 0
    q = b(i,2) > 0
    if (p .and. q) y = b(i,4)*2
    b(i,4) = 0
    if (q) a(n+i) = y
  end do
  ! The last value is used. CHECK: scan "i.12"
  z = 0
  do i = 1, n
    z = a(i)
  end do
  a(1) = z
end subroutine
