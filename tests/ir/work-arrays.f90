! Work arrays that each column sets before it reads them, each beside one that holds on to values.
! RUN: %opt %s --emit=loops | grep '^  [a-z]* "i\.' | FileCheck %s
! RUN: %same %s n=13 m=5 tries=2 noisy=true -- --schedule=reference -- --schedule=auto
! RUN: %same %s n=13 m=4 tries=0 noisy=false -- --schedule=auto
subroutine columns(n, m, tries, noisy, a, top, b)
  integer, intent(in) :: n, m, tries, top(n)
  logical, intent(in) :: noisy
  real(8), intent(in) :: a(n, m)
  real(8) :: b(n, m), speed
  real(8), dimension(m) :: w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16
  real(8), dimension(m) :: w17, w18, w19, w20, w21, w22, w23, w24
  integer :: i, j, k, t, list(m)
  logical :: wet(m)
  w18 = 0; w20 = 0; w22 = 0; w24 = 0
  w2 = 0; w4 = 0; w6 = 0; w8 = 0; w10 = 0; w12 = 0; w14 = 0; w16 = 0

  ! Either branch fills it.
  ! CHECK: map "i.1"
  do i = 1, n
    if (noisy) then
      w1(:m-1) = a(i,:m-1)
      w1(m) = 0
    else
      w1 = 2
    end if
    do k = 2, m
      b(i,k) = b(i,k) + b(i,k-1)*w1(k-1) + w1(k)
    end do
  end do
  ! CHECK: scan "i.2"
  do i = 1, n
    if (a(i,1) > 0) then
      w2(:m-1) = a(i,:m-1)
    else
      w2 = a(i,2)
    end if
    b(i,:) = b(i,:) + w2
  end do

  ! A loop that runs at least once fills it, and later rounds read what earlier ones wrote.
  ! CHECK: map "i.3"
  do i = 1, n
    speed = 1
    t = 1
10  continue
    w3 = a(i,:)*speed
    if (t <= tries) then
      if (t >= 2) w3 = (w3 + w15)/2
      w15 = w3
      speed = (speed + w3(1))/2
      t = t + 1
      go to 10
    end if
    b(i,:) = b(i,:) + w3(m:1:-1)
  end do
  ! CHECK: scan "i.4"
  do i = 1, n
    speed = a(i,1)
    do while (speed > 0.1d0)
      w4 = a(i,:)*speed
      speed = speed/2
    end do
    b(i,:) = b(i,:) + w4
  end do

  ! It is read under the condition that it was written under.
  ! CHECK: map "i.5"
  do i = 1, n
    do k = 1, m
      if (2*a(i,k) > 0.5d0) w5(k) = sqrt(a(i,k))
    end do
    do k = 2, m
      if (2*a(i,k-1) > 0.75d0) b(i,k) = b(i,k) + w5(k-1)
    end do
  end do
  ! CHECK: scan "i.6"
  do i = 1, n
    do k = 1, m
      if (b(i,k) > 0) w6(k) = a(i,k)
    end do
    b(i,:) = b(i,:) + 0.5d0
    do k = 1, m
      if (b(i,k) > 0) b(i,k) = b(i,k) + w6(k)
    end do
  end do

  ! The data give the range.
  ! CHECK: map "i.7"
  do i = 1, n
    do k = 1, m
      if (k <= top(i)) w7(k) = a(i,k)
    end do
    do k = top(i), 2, -1
      b(i,k) = b(i,k) + w7(k) - w7(k-1)
    end do
  end do
  ! CHECK: scan "i.8"
  do i = 1, n
    do k = 1, top(i)
      w8(k) = a(i,k)
    end do
    do k = 1, top(i)
      b(i,k) = b(i,k) + w8(k+1)
    end do
  end do

  ! Every other element is used.
  ! CHECK: map "i.9"
  do i = 1, n
    do k = 1, m, 2
      w9(k) = a(i,k)
    end do
    do k = 1, m - 2, 2
      b(i,k) = b(i,k) + w9(k+2)
    end do
  end do
  ! CHECK: scan "i.10"
  do i = 1, n
    do k = top(i), m, 2
      w10(k) = a(i,k)
    end do
    do k = top(i), m
      b(i,k) = b(i,k) + w10(k)
    end do
  end do

  ! The subscripts come from a list.
  ! CHECK: map "i.11"
  do i = 1, n
    do j = 1, m
      list(j) = merge(j, 1, a(i,j) > 0)
    end do
    do j = 1, top(i)
      w11(list(j)) = a(i,j)
    end do
    do j = 1, top(i)
      b(i,j) = b(i,j) + w11(list(j))
    end do
  end do
  ! A recurrence reads one element too early.
  ! CHECK: scan "i.12"
  do i = 1, n
    do k = 1, m
      if (k > 1) b(i,k) = b(i,k) + w12(k-1)
      if (k > 1 .or. a(i,1) > 0) w12(k) = b(i,k)
    end do
  end do

  ! The array has another use before and after the loop.
  ! CHECK: map "i.13"
  w13 = a(1,:)
  b(1,:) = b(1,:) + w13(m:1:-1)
  do i = 1, n
    w13 = a(i,:)
    b(i,:) = b(i,:) + w13(m:1:-1)
  end do
  w13 = a(2,:)
  b(2,:) = b(2,:) + w13(m:1:-1)
  ! CHECK: scan "i.14"
  do i = 1, n
    w14 = a(i,:)
    b(i,:) = b(i,:) + w14(m:1:-1)
  end do
  w14(2:) = a(2,2:)
  b(2,:) = b(2,:) + w14(m:1:-1)

  ! The first round reads what the last column left.
  ! CHECK: scan "i.15"
  do i = 1, n
    t = 1
    do while (t <= top(i))
      if (t /= 2) b(i,:) = b(i,:) + w16
      w16 = a(i,:)*t
      t = t + 1
    end do
  end do

  ! A counter says how much is set.
  ! CHECK: map "i.16"
  do i = 1, n
    t = 0
    do k = 1, m
      if (a(i,k) > 0) then
        t = t + 1
        w17(t) = a(i,k)
      end if
    end do
    b(i,:t) = b(i,:t) + w17(:t)
  end do
  ! CHECK: scan "i.17"
  do i = 1, n
    t = 0
    do k = 1, m
      if (a(i,k) > 0) t = t + 1
      if (a(i,k) > 0.5d0) w18(t) = a(i,k)
    end do
    b(i,:t) = b(i,:t) + w18(:t)
  end do

  ! A search says how far it came.
  ! CHECK: map "i.18"
  do i = 1, n
    do k = 1, m
      if (a(i,k) > 0.5d0) exit
      w19(k) = a(i,k)
    end do
    b(i,:k-1) = b(i,:k-1) + w19(:k-1)
  end do
  ! CHECK: scan "i.19"
  do i = 1, n
    t = 0
    do k = 1, m
      t = k
      if (a(i,k) > 0.5d0) exit
      w20(k) = a(i,k)
    end do
    b(i,:t) = b(i,:t) + w20(:t)
  end do

  ! A mask says which elements are set.
  ! CHECK: map "i.20"
  do i = 1, n
    do k = 1, m
      wet(k) = b(i,k) > a(i,k)
      if (wet(k)) w21(k) = b(i,k)
    end do
    do k = 1, m
      if (wet(k)) b(i,m+1-k) = w21(k)
    end do
  end do
  ! CHECK: scan "i.21"
  do i = 1, n
    do k = 1, m
      wet(k) = b(i,k) > a(i,k)
      if (wet(k)) w22(k) = b(i,k)
    end do
    wet(2) = .true.
    do k = 1, m
      if (wet(k)) b(i,m+1-k) = b(i,m+1-k) + w22(k)
    end do
  end do

  ! For other values of the switch, it is never set at all.
  ! CHECK: map "i.22"
  do i = 1, n
    if (tries == 0) then
      w23 = a(i,:)
    else if (tries == 2) then
      w23 = 2*a(i,:)
    end if
    b(i,:) = b(i,:) + w23(m:1:-1)
  end do
  ! CHECK: scan "i.23"
  do i = 1, n
    if (tries == 0 .and. a(i,1) > 0) w24 = a(i,:)
    b(i,:) = b(i,:) + w24(m:1:-1)
  end do
end subroutine
