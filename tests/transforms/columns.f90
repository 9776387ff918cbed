! DEFINE: %{entry} =
! DEFINE: %{sizes} = n=19 m=6
! DEFINE: %{show} = %opt %s --entry %{entry} --sdf-columns --emit=loops 2>&1
! DEFINE: %{run} = %same %s %{sizes} --common=--entry=%{entry} -- --sdf-columns -- --schedule=auto

! A recurrence over the levels, and an IF around a column loop.
! REDEFINE: %{entry} = recurrence
! RUN: %{show} | FileCheck %s --check-prefix=RECURRENCE
! RUN: %{run}
! RECURRENCE:      program
! RECURRENCE-NEXT:   map "i.{{[0-9]}}" i = 1 .. n
! RECURRENCE-NEXT:     scan "k.{{[0-9]}}" k = 1 .. m carry above
! RECURRENCE-NEXT:       write b
subroutine recurrence(n, m, a, b)
  real(8) :: a(n,m), b(n,m), x(n), above(n)
  above = 0
  do k = 1, m
    do i = 1, n
      x(i) = a(i,k)**2
    end do
    if (k > 1) then
      do i = 1, n
        x(i) = x(i) + above(i)
      end do
    end if
    do i = 1, n
      b(i,k) = x(i)
      above(i) = x(i)/2
    end do
  end do
end subroutine

! Whole arrays beside a range. The columns outside the range still get their part.
! REDEFINE: %{entry} = ranges
! RUN: %{show} | FileCheck %s --check-prefix=RANGES
! REDEFINE: %{sizes} = n=19 m=6 lo=4 hi=13
! RUN: %{run}
! REDEFINE: %{sizes} = n=19 m=6 lo=9 hi=2
! RUN: %{run}
! RANGES-NOT:  transient
! RANGES:      map "i.{{[0-9]}}" i = lo .. hi
! RANGES-NOT:  map
! RANGES:      carry total
! RANGES-NOT:  transient
! RANGES:      map "i.{{[0-9]}}.rest" i = 1 .. n
subroutine ranges(n, m, lo, hi, a, b)
  integer :: lo, hi
  real(8) :: a(n,m), b(n,m), gain(n), total(n)
  total(:) = 0
  do k = 1, m
    gain(:) = 0
    b(:,k) = k
    do i = lo, hi
      if (a(i,k) > 0) gain(i) = a(i,k)
    end do
    do i = lo, hi
      total(i) = total(i) + gain(i)
      b(i,k) = b(i,k) + total(i)
    end do
  end do
end subroutine

! Loops that count the same columns from another start, inside sub-steps and a retry loop.
! REDEFINE: %{entry} = shifted
! REDEFINE: %{sizes} = lo=3 hi=21 m=5 steps=3
! RUN: %{show} | FileCheck %s --check-prefix=SHIFTED
! RUN: %{run}
! SHIFTED:      program
! SHIFTED-NEXT:   map {{.*$}}
! SHIFTED-NEXT:     while
! SHIFTED-NEXT:       scan "k.
! SHIFTED-NOT:    map
subroutine shifted(lo, hi, m, steps, a)
  integer :: lo, hi, m, steps, done
  real(8) :: a(lo:hi,m), row(lo:hi)
  done = 0
  do while (done < steps)
    do k = 2, m
      row = a(:,k-1)/3
      do i = lo, hi
        a(i,k) = a(i,k) - row(i)
      end do
    end do
    done = done + 1
  end do
end subroutine

! Code outside the column loops changes a scalar and a profile that they read, and both live on.
! REDEFINE: %{entry} = uniform
! REDEFINE: %{sizes} = n=19 m=6
! RUN: %{show} | FileCheck %s --check-prefix=UNIFORM
! RUN: %{run}
! REDEFINE: %{sizes} = n=0 m=6
! RUN: %{run}
! UNIFORM:      map "i.{{[0-9]}}" i = 1 .. n
! UNIFORM-NEXT:   transient profile(
! UNIFORM:        scan "k.
! UNIFORM:      {{^}}  scan "k.
subroutine uniform(n, m, a, profile, depth)
  real(8) :: a(n,m), profile(m), depth
  do k = 2, m
    profile(k) = profile(k) + profile(k-1)/2
    depth = depth + profile(k)
    do i = 1, n
      a(i,k) = a(i,k-1)*profile(k-1) + depth
    end do
  end do
end subroutine

! A neighbour's value ends one run, and the next starts after it.
! REDEFINE: %{entry} = neighbours
! REDEFINE: %{sizes} = n=19 m=6
! RUN: %{show} | FileCheck %s --check-prefix=NEIGHBOURS
! RUN: %{run}
! NEIGHBOURS:      remark: cannot move the columns outside loop 'k.{{[0-9]}}': 'b' is written by each column at line [[#@LINE+20]], and is used for another column at line [[#@LINE+20]]
! NEIGHBOURS:      {{^}}  map "i.
! NEIGHBOURS-NEXT:     scan "k.
! NEIGHBOURS:      {{^}}  map "i.
! NEIGHBOURS-NEXT:     scan "k.
! NEIGHBOURS:      {{^}}  scan "k.
subroutine neighbours(n, m, a, b)
  real(8) :: a(n+1,m), b(n+1,m)
  do k = 2, m
    do i = 1, n
      a(i,k) = a(i,k) + a(i,k-1)
    end do
  end do
  do k = 2, m
    do i = 1, n
      b(i,k) = b(i,k-1) + a(i+1,k)
    end do
  end do
  do k = 2, m
    do i = 1, n
      b(i,k) = b(i+1,k-1)
    end do
  end do
end subroutine

! An error check does not keep the columns inside the levels.
! REDEFINE: %{entry} = checked
! RUN: %{show} | FileCheck %s --check-prefix=CHECKED
! RUN: %{run}
! CHECKED:      map "i.
! CHECKED-NEXT:   map "k.
subroutine checked(n, m, t)
  real(8) :: t(n,m)
  do k = 1, m
    do i = 1, n
      if (t(i,k) < -5) error stop 'too cold'
      t(i,k) = t(i,k)/3
    end do
  end do
end subroutine
