! RUN: %opt %s --sdf-pack='loop=i.1 columns=4 levels=3' --emit=loops | FileCheck %s
! RUN: %same %s n=11 m=7 -- --sdf-pack='loop=i.1 columns=4 levels=3' --schedule=none \
! RUN:   -- --sdf-pack='loop=i.1 columns=3 levels=100' -- --sdf-pack='loop=i.1 columns=32 levels=1'
! RUN: %same %s n=11 m=7 --common=-DBEFORE -- --sdf-pack='loop=i.1 columns=4 levels=3' --schedule=none
! RUN: not %opt %s -DCARRIED --sdf-pack=loop=i.1 2>&1 | FileCheck %s --check-prefix=CARRIED
! RUN: not %opt %s -DNEXT --sdf-pack=loop=i.1 2>&1 | FileCheck %s --check-prefix=NEXT
! RUN: not %opt %s --sdf-pack=loop=k.1 2>&1 | FileCheck %s --check-prefix=SCAN
! RUN: not %opt %s --sdf-pack=levels=0 2>&1 | FileCheck %s --check-prefix=SIZE
! RUN: %opt %s --sdf-pack -o /dev/null 2>&1 | FileCheck %s --check-prefix=CHEAP

! CHECK:      map "i.1.tile" tile = 1 .. n step 4
! CHECK:        scan "k.1.tile" tile = m .. 1 step -3
! CHECK-NEXT:     transient list(12)
! CHECK:          map "i.1{{.*}}.sort"
! CHECK-NEXT:       map "k.1.sort"
! CHECK:          map "i.1{{.*}}.list" point = 1 .. count
! CHECK-NEXT:       write a
! CHECK:            scan "k.1" {{.*}} carry x
! CARRIED: error: cannot pack loop 'i.1': its branch needs what 'k.1' carries
! NEXT: error: cannot pack loop 'i.1': 'a' is {{.*}} in a later iteration of 'k.1'
! SCAN: error: cannot pack loop 'k.1': it is not a map
! SIZE: error: a tile must have between 1 and
! CHEAP: remark: there is no loop to pack
subroutine sparse(n, m, a, b, c)
  real(8) :: a(n, 0:m), b(n), c(n, m), x, old, w
  do i = 1, n
    x = 0
    do k = m, 1, -1
      old = a(i,k)
      w = c(i,k)
#ifdef BEFORE
      c(i,k) = old*b(i)
#elif defined CARRIED
      w = x
#endif
      if (old > 0) a(i,k) = sqrt(old)*w + c(i,k)
      if (old > -0.5d0) x = x/2 + a(i,k)
#ifdef NEXT
      x = x + a(i,k-1)
#endif
    end do
    b(i) = x
  end do
end subroutine
