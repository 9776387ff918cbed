! RUN: graupel-opt %s --guard WET=wet -o %t.mlir
! RUN: %opt %t.mlir --sdf-guard='name=WET mode=off' | FileCheck %s --check-prefix=OFF
! RUN: %opt %t.mlir --sdf-guard='name=WET mode=gather' --emit=loops | FileCheck %s --check-prefix=GATHER
! RUN: %same %s n=37 m=3 --common='--guard WET=wet' -- --sdf-guard='name=WET mode=branch' \
! RUN:   -- --sdf-guard='name=WET mode=gather' -- --sdf-guard='name=WET mode=gather' --schedule=auto
! RUN: %same %s n=37 m=3 --left="-DLIMIT=-9 --emit=baseline --fc='gfortran -O0'" \
! RUN:   -- --guard WET=wet --sdf-guard='name=WET mode=off'

! OFF: dropped_guards = ["WET"]
! OFF-NOT: sdf.guard
! OFF-NOT: arith.cmpf
! GATHER:      map "i.2" i = 1 .. n
! GATHER-NEXT:   write old, b, list, count
! GATHER-NEXT: map "i.2.list" i = 1 .. count
! GATHER-NEXT:   write a
! GATHER-NEXT: map "i.2.2" i = 1 .. n
! GATHER-NEXT:   write b

! A saved schedule refuses a source in which the name has come to mean another condition.
! RUN: graupel-opt %t.mlir --sdf-guard='name=WET mode=off' --emit=schedule -o %t.schedule
! RUN: %opt %s --guard WET=wet --schedule=%t.schedule | FileCheck %s --check-prefix=OFF
! RUN: not %opt %s -DLIMIT=0.5 --guard WET=wet --schedule=%t.schedule 2>&1 | FileCheck %s --check-prefix=CHANGED
! CHANGED: error: cannot set guard 'WET' to off: its condition is not the one that the schedule was made for

! RUN: not %opt %t.mlir --sdf-guard='name=DRY mode=off' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
! UNKNOWN: error: cannot set guard 'DRY' to off: the program has no such guard
! RUN: not %opt %t.mlir --sdf-guard='name=WET mode=maybe' 2>&1 | FileCheck %s --check-prefix=MODE
! MODE: the modes are branch, off and gather
! RUN: not %opt %s -DELSE --guard WET=wet --sdf-guard='name=WET mode=gather' 2>&1 | FileCheck %s --check-prefix=ELSE
! ELSE: error: cannot set guard 'WET' to gather: the branch has an ELSE
#ifndef LIMIT
#define LIMIT 0
#endif
subroutine dry(n, m, a, b)
  integer, intent(in) :: n, m
  real(8), intent(inout) :: a(:,:), b(:,:)
  logical :: wet(size(a, 1), size(a, 2))
  real(8) :: old
  do k = 1, size(a, 2)
    do i = 1, size(a, 1)
      wet(i,k) = a(i,k) > LIMIT
    end do
  end do
  do k = 1, m
    do i = 1, n
      old = b(i,k)*3
      b(i,k) = 1
      if (wet(i,k)) then
        a(i,k) = a(i,k)*old
#ifdef ELSE
      else
        a(i,k) = 0
#endif
      end if
      b(i,k) = a(i,k) + old
    end do
  end do
end subroutine
