! DEFINE: %{entry} =
! DEFINE: %{top} = 3
! DEFINE: %{passes} = --sdf-columns --sdf-fuse-levels --sdf-shrink
! DEFINE: %{show} = %opt %s --entry %{entry} %{passes} --emit=loops
! DEFINE: %{run} = %same %s n=11 m=7 top=%{top} --common=--entry=%{entry} -- %{passes}

! Only the loop that clears `flux` runs ahead, so `w` needs no history.
! REDEFINE: %{entry} = fall
! RUN: %{show} | FileCheck %s --check-prefix=FALL --implicit-check-not=transient
! RUN: %{run}
! REDEFINE: %{top} = 9
! RUN: %{run}
! FALL:     scan "k.{{[0-9]}}" k = min({{.*}}top{{.*}}) .. m + 1 carry flux_back1{{$}}
! FALL-NOT: k =
subroutine fall(n, m, top, a, b)
  integer :: top
  real(8) :: a(n,m), b(n,m+1), w(n,m), flux(n,m+1)
  do k = 1, m
    do i = 1, n
      w(i,k) = a(i,k)**2
    end do
  end do
  flux = 0
  do k = top, m
    do i = 1, n
      flux(i,k+1) = flux(i,k)/(1 + w(i,k)) + sqrt(w(i,k))/3
    end do
  end do
  do k = 1, m + 1
    do i = 1, n
      b(i,k) = flux(i,k)
    end do
  end do
end subroutine

! A map follows a sweep in either direction, but two sweeps in opposite directions stay apart.
! REDEFINE: %{entry} = solve
! REDEFINE: %{top} = 2
! RUN: %{show} | FileCheck %s --check-prefix=SOLVE
! RUN: %{run}
! SOLVE:     k = {{.*}} .. m{{( carry.*)?$}}
! SOLVE-NOT: k =
! SOLVE:     k = m .. {{.*}} step -1
! SOLVE-NOT: k =
subroutine solve(n, m, top, a, b)
  integer :: top
  real(8) :: a(n,m), b(n,m)
  do k = top, m
    do i = 1, n
      a(i,k) = a(i,k) - a(i,k-1)/4
    end do
  end do
  do k = m - 1, 1, -1
    do i = 1, n
      a(i,k) = a(i,k) - a(i,k+1)/(5 + a(i,k)**2)
    end do
  end do
  do k = 1, m
    do i = 1, n
      b(i,k) = 2*a(i,k)
    end do
  end do
end subroutine

! The second loop needs the first one's last level.
! REDEFINE: %{entry} = surface
! RUN: %{show} | FileCheck %s --check-prefix=SURFACE
! RUN: %{run}
! SURFACE-COUNT-2: k =
subroutine surface(n, m, top, a, b)
  integer :: top
  real(8) :: a(n,m), b(n,m)
  do k = top, m
    do i = 1, n
      a(i,k) = a(i,k) + a(i,k-1)
    end do
  end do
  do k = 1, m
    do i = 1, n
      b(i,k) = a(i,k) - a(i,m)
    end do
  end do
end subroutine
