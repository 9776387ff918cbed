! Work arrays share storage where their uses do not overlap: `up` hands its place to `down`. Those
! that pass between vector maps are stored in blocks, unless a neighbour reads them, as `side`.
! RUN: graupel-opt %s --schedule=none --sdf-vectorize=width=8 --sdf-thread --emit=llvm | FileCheck %s
! RUN: %same %s n=21 m=7 -- --schedule=auto -- --schedule=reference -- --schedule=none --sdf-vectorize=width=8 --sdf-thread=grain=1
! RUN: %same %s n=3 m=2 -- --schedule=auto -- --schedule=none --sdf-vectorize=width=16
! CHECK: @graupel_kernel_slots = {{.*}} i32 4
subroutine sweeps(n, m, a, b)
  real(8) :: a(n, m), b(n, m), up(n, m), down(n, m), kept(n, m), side(n, m)
  integer :: top(n)
  do i = 1, n
    up(i, 1) = a(i, 1)
    top(i) = 1
    do k = 2, m
      up(i, k) = up(i, k - 1) + a(i, k)
      if (a(i, k) > 0) top(i) = k
    end do
    do k = 1, m
      kept(i, k) = up(i, m + 1 - k)*b(i, k)
    end do
    down(i, m) = kept(i, 1)
    do k = m - 1, 1, -1
      down(i, k) = down(i, k + 1) - kept(i, m - k)
    end do
    do k = 1, m
      side(i, k) = down(i, m + 1 - k)
    end do
  end do
  do i = 1, n
    do k = 1, m
      if (b(i, k) > 0) kept(i, k) = side(max(i - 1, 1), k)
    end do
    do k = 1, m
      a(i, k) = kept(i, top(i)) + kept(i, m + 1 - k)
    end do
  end do
end subroutine
