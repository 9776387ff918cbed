! Sums into an array and a scalar, and extrema in each way of writing them.
! RUN: %opt %s --entry totals --sdf-reduce --emit=loops | FileCheck %s
! RUN: %opt %s --entry totals --sdf-reduce='outer=3 fan-in=8' --emit=loops | FileCheck %s --check-prefix=TREE
! RUN: %same %s n=37 m=5 l=70 --rtol 1e-13 --common='--entry totals' -- --math=fast --sdf-reduce \
! RUN:   -- --math=fast --sdf-reduce='outer=3 fan-in=8' -- --math=fast --sdf-reduce=outer=0
! RUN: %same %s n=3 m=0 l=2 --common='--entry totals' -- --math=fast --sdf-reduce=fan-in=2
! CHECK-DAG:  transient profile_parts(n, l)
! CHECK-DAG:  transient most_parts(n, l)
! CHECK:      map "k.1"
! CHECK-NEXT:   scan "j.1"
! CHECK-NEXT:     map "i.1"
! TREE: scan {{.*}} k = 8*k - 7 .. min(8*k, l) carry
subroutine totals(n, m, l, a, profile, total, low, high, negative)
  real(8) :: a(n, m, l), profile(0:n), total, low, high, x, most
  integer :: negative
  most = -2
  negative = 0
  do k = 1, l
    do j = m, 1, -1
      do i = 1, n
        x = a(i,j,k)
        profile(n-i) = profile(n-i) + x*j
        if (x > 0) total = total - x + 0.5d0
        if (x < low) low = x
        if (x >= most) most = x
        if (x < 0) negative = negative + 1
      end do
    end do
  end do
  high = most
end subroutine

! Nests with too few loops are tiled.
! RUN: %opt %s --entry shallow --sdf-reduce --emit=loops | FileCheck %s --check-prefix=TILES
! RUN: %same %s n=9001 m=3 --rtol 1e-12 --common='--entry shallow' -- --math=fast --sdf-reduce=fan-in=4
! RUN: %same %s n=5 m=70 --common='--entry shallow' -- --sdf-reduce
! TILES:      map "{{.*}}.tile" tile = 1 .. {{.*}} step 4096
! TILES-NEXT:   scan {{.*}} step 128
! TILES-NEXT:     map
! TILES:      map "{{.*}}.tile" tile = 1 .. {{.*}} step 32
subroutine shallow(n, m, x, a, dot, peak, found)
  real(8) :: x(n), a(n, m), dot, peak
  logical :: found
  dot = dot_product(x, a(:,1))
  peak = maxval(a)
  found = any(a > 0.99d0)
end subroutine

! Strict math sets the sum apart, and keeps the last of the zeros that tie for the maximum.
! RUN: %opt %s --entry ordered --math=strict --sdf-reduce=outer=3 --emit=loops | FileCheck %s --check-prefix=STRICT
! RUN: %same %s n=37 m=70 --left=--schedule=none --common='--entry ordered' -- --sdf-reduce='outer=3 fan-in=4' \
! RUN:   -- --schedule=auto
! RUN: %same %s n=38 m=71 --seed 1 --left=--schedule=none --common='--entry ordered' -- --sdf-reduce
! STRICT:      scan "k.1" k = 1 .. m carry s
! STRICT-NEXT:   scan "i.1" i = 1 .. n carry s
! STRICT:      map "k.1.tile"
subroutine ordered(n, m, a, total, zeros)
  real(8) :: a(n, m), total, zeros(4), s, z1, z2, z3, z4
  s = 0
  z1 = -1
  z2 = -1
  z3 = 1
  z4 = 1
  do k = 1, m
    do i = 1, n
      s = s + a(i,k)
      z1 = max(z1, merge(0*a(i,k), -1d0, abs(a(i,k)) > 0.9d0))
      z2 = max(merge(0*a(i,k), -1d0, abs(a(i,k)) < 0.1d0), z2)
      z3 = min(z3, merge(0*a(i,k), 1d0, abs(a(i,k)) > 0.95d0))
      z4 = min(merge(0*a(i,k), 1d0, abs(a(i,k)) < 0.05d0), z4)
    end do
  end do
  total = s
  zeros = [z1, z2, z3, z4]
end subroutine

! RUN: not %opt %s --entry refused --sdf-reduce=loop=i.1 2>&1 | FileCheck %s --check-prefix=USED
! RUN: not %opt %s --entry refused --sdf-reduce=loop=i.2 2>&1 | FileCheck %s --check-prefix=USED
! RUN: not %opt %s --entry refused --sdf-reduce=loop=i.3 2>&1 | FileCheck %s --check-prefix=USED
! RUN: not %opt %s --entry refused --sdf-reduce=loop=i.4 2>&1 | FileCheck %s --check-prefix=OTHER
! RUN: not %opt %s --entry refused --sdf-reduce=loop=i.4 --math=strict 2>&1 | FileCheck %s --check-prefix=ORDER
! RUN: not %opt %s --entry refused --sdf-reduce=outer=-1 2>&1 | FileCheck %s --check-prefix=OPTION
! RUN: %same %s n=300 --common='--entry refused' -- --math=fast --sdf-reduce --schedule=none
! USED: error: cannot split the reductions of loop 'i.{{.}}': it builds up no sum or extremum, or uses the result on the way
! OTHER: error: cannot split the reductions of loop 'i.4': 'a' is {{.*}} in a later iteration
! ORDER: error: cannot split the reductions of loop 'i.4': strict math keeps the order of the sum in 'u'
! OPTION: error: 'outer' must not be negative
subroutine refused(n, a, s, t, u, bins, at)
  real(8) :: a(n), s, t, u, bins(3)
  integer :: at(n)
  do i = 1, n
    s = s + a(i)
    a(i) = s
  end do
  do i = 1, n
    t = max(t + a(i), 0d0)
  end do
  do i = 1, n
    bins(at(i)) = bins(at(i)) + a(i)
  end do
  do i = 2, n
    a(i) = a(i-1) - a(i)
    u = u + a(i)
  end do
end subroutine
