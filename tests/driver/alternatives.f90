! RUN: rm -rf %t && mkdir %t
! RUN: printf 'sdf-columns\nsdf-algebra\nsdf-powers\nsdf-contract\n' > %t/head
! RUN: printf 'when{columns-below=20}\nsdf-vectorize{width=2}\n' > %t/small
! RUN: printf 'when{guard=wet percent-below=30 columns-below=500}\nsdf-tile{size=16}\nsdf-sink-maps\n' > %t/dry
! RUN: printf 'when{guard=WET percent-below=30}\nsdf-thread\n' >> %t/dry
! RUN: printf 'otherwise\nsdf-vectorize{width=8}\nsdf-thread\n' > %t/rest
! RUN: cat %t/head %t/small %t/dry %t/rest > %t/all
! DEFINE: %{lift} = %opt %s --guard WET=wet
! RUN: %{lift} --schedule=%t/all --emit=loops | FileCheck %s
! RUN: %{lift} --schedule=%t/all --emit=schedule -o %t/saved
! RUN: FileCheck %s --check-prefix=SAVED --strict-whitespace < %t/saved
! RUN: %{lift} --schedule=%t/saved --emit=schedule | diff - %t/saved

! Each alternative gives the same bits, in fast math.
! DEFINE: %{bits} = --common='--guard WET=wet --math=fast' --left='--schedule=%t/head' -- --schedule=%t/all
! RUN: %same %s n=7 m=5 %{bits}
! RUN: %same %s n=99 m=0 %{bits}
! RUN: %same %s n=99 m=5 --range q=-1:0.1 %{bits}
! RUN: %same %s n=999 m=5 --range q=-1:0.1 %{bits}
! RUN: %same %s n=99 m=5 --range q=-0.1:1 %{bits}

! RUN: cat %t/small %t/head %t/rest > %t/bad
! RUN: not %{lift} --schedule=%t/bad 2>&1 | FileCheck %s --check-prefix=BITS
! RUN: not %{lift} --schedule=%t/small 2>&1 | FileCheck %s --check-prefix=OPEN
! RUN: not %{lift} --schedule=%t/rest 2>&1 | FileCheck %s --check-prefix=ORDER
! RUN: echo 'when{columns-below=many},otherwise' > %t/bad
! RUN: not %{lift} --schedule=%t/bad 2>&1 | FileCheck %s --check-prefix=LIMIT
! RUN: echo 'when{guard=DEEP percent-below=5},otherwise' > %t/bad
! RUN: not %{lift} --schedule=%t/bad 2>&1 | FileCheck %s --check-prefix=UNKNOWN
! RUN: not %{lift} --guard DEEP=deep --schedule=%t/bad 2>&1 | FileCheck %s --check-prefix=CARRIED

! CHECK:      if columns < 20
! CHECK-NEXT:   map {{.*}} vector 2
! CHECK-NEXT:     scan
! CHECK:      else
! CHECK:        map "samples"
! CHECK:        if columns < 500 and percent of wet < 30
! CHECK-NEXT:     map {{.*}} step 16
! CHECK:          if percent of WET < 30
! CHECK:          else
! CHECK-NEXT:       map {{.*}} threads 64 vector 8
! SAVED:      {{^}}when{columns-below=20}
! SAVED-NEXT: {{^}}  sdf-vectorize{width=2}
! SAVED-NEXT: {{^}}when{columns-below=500 guard=wet percent-below=30}
! SAVED:      {{^}}end
! BITS: error: the schedule's step 'sdf-columns' is not among the passes that only arrange the work
! OPEN: error: the schedule's step 'when' needs an 'otherwise' after it
! ORDER: error: the schedule's step 'otherwise' is out of place
! LIMIT: error: the schedule's step 'when{columns-below=many}' needs columns-below=N
! UNKNOWN: error: cannot choose by how often 'DEEP' holds: the program has no such guard
! CARRIED: error: cannot choose by how often 'DEEP' holds: it needs 'flux', which the call computes
subroutine drain(n, m, q, ground)
  real(8) :: q(n, m), ground(n), flux
  logical :: wet, deep
  do i = 1, n
    flux = 0
    do k = 1, m
      wet = q(i,k) > 0
      if (wet) flux = flux/2 + 0.3d0*q(i,k)**1.3d0
      deep = flux > 0.2d0
      if (deep) q(i,k) = q(i,k) - sqrt(1 - exp(-flux))
    end do
    ground(i) = flux
  end do
end subroutine
