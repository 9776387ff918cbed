! DEFINE: %{rows} = --sdf-tile=size=32 --sdf-sink-maps --sdf-thread --schedule=none
! DEFINE: %{list} = %{rows} --sdf-vectorize=width=8 --sdf-compact=least=0
! RUN: %opt %s %{list} --emit=loops | FileCheck %s
! RUN: %same %s n=77 m=5 -- %{list} -- %{list} --target=cpu:x86-64 \
! RUN:   -- %{rows} --sdf-vectorize=width=4 --sdf-compact='least=0 percent=100 width=16' \
! RUN:   -- %{rows} --sdf-vectorize=width=32 --sdf-compact='least=0 percent=40 width=2'
! RUN: %same %s n=77 m=5 --common=-DSAVED -- %{list}
! RUN: %same %s n=1 m=1 -- %{list}

! In fast math too, a column's bits do not depend on which way it takes.
! RUN: %same %s n=333 m=9 --common='--math=fast -DEDGE' \
! RUN:   --left='%{rows} --sdf-vectorize=width=8' -- %{list}
! RUN: %opt %s %{list} --sdf-contract -o /dev/null 2>&1 | FileCheck %s --check-prefix=LATE

! RUN: not %opt %s -DSTOPS --sdf-vectorize --sdf-compact='loop=i.2 least=0' 2>&1 \
! RUN:   | FileCheck %s --check-prefix=STOPS
! RUN: %opt %s %{rows} --sdf-vectorize --sdf-compact -o /dev/null 2>&1 | FileCheck %s --check-prefix=CHEAP
! RUN: not %opt %s --sdf-compact=percent=0 2>&1 | FileCheck %s --check-prefix=RANGE

! CHECK:      scan "k.1"
! CHECK:        map "i.1" i = {{.*}} vector 8
! CHECK:        map "i.1.list" point = 1 .. count vector 8
! CHECK-NEXT:     write a{{$}}
! CHECK:        map "i.1.2" i = {{.*}} vector 8
! CHECK:        map "i.1{{.*}}list{{.*}}" point = 1 .. count vector 8
! CHECK-NEXT:     write {{.*}}c
! LATE: warning: sdf-contract follows sdf-compact or a 'when'
! STOPS: error: cannot compact loop 'i.2': it holds an error path
! CHEAP: remark: there is no loop to compact
! RANGE: error: sdf-compact needs a percentage from 1 to 100
subroutine sparse(n, m, a, b, c)
  real(8) :: a(n, m), b(n), c(n, m), x, old, w
  do i = 1, n
    x = 0
    do k = 1, m
      old = c(i,k)
      w = exp(old)
#ifdef SAVED
      c(i,k) = old*b(i)
#endif
      if (a(i,k) > 0.2d0) then
#ifdef EDGE
        a(i,k) = log(w + a(i,k)**1.5d0) + sqrt(w + exp(b(i)))
#endif
        a(i,k) = a(i,k)*w + old
      end if
      if (a(i,k) + x < 0) then
        if (old > 0) c(i,k) = x/(1 + w)
        x = x/2 + a(i,k)
      end if
    end do
    b(i) = x
  end do
#ifdef STOPS
  do i = 1, n
    if (b(i) > 1) stop 'too large'
    if (b(i) > 0) b(i) = exp(b(i))
  end do
#endif
end subroutine
