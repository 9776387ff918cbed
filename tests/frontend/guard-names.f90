! The conditions that could be guards are listed, and a name survives edits elsewhere.
! RUN: graupel-opt %s --emit=guards | FileCheck %s
! CHECK:      melt::warm {{ *}}guard-names.f90:[[#@LINE+33]]  warm = t(i) > 273
! CHECK-NEXT: melt::if-[[WARM:[0-9a-f]+]]-1of2 {{ *}}guard-names.f90:[[#@LINE+33]]  if (warm)
! CHECK-NEXT: melt::if-{{[0-9a-f]+}} {{ *}}guard-names.f90:[[#@LINE+33]]  if (q(i) > 0 .and. t(i) < 400)
! CHECK-NEXT: melt::if-{{[0-9a-f]+}} {{ *}}guard-names.f90:[[#@LINE+35]]  else if (q(i) < -1)
! CHECK-NEXT: melt::if-[[WARM]]-2of2
! CHECK-NOT:  melt

! RUN: graupel-opt %s --emit=guards | awk '/400/ {print "--guard=WET=" $1}' > %t.flag
! RUN: sed 's/^  integer :: i/\n\n&/; s/q(i) > 0 .and./Q(I)>0 .AND./' %s > %t.f90
! RUN: graupel-opt %t.f90 @%t.flag --locations=false 2> %t.said > %t.mlir
! RUN: graupel-opt %s --guard=WET=guard-names.f90:38 --locations=false | diff - %t.mlir
! RUN: FileCheck %s --check-prefix=SAID < %t.said
! SAID: remark: guard WET is melt::if-{{.*}}: if (Q(I)>0 .AND. t(i) < 400)

! An edit of the condition, or a further equal one, ends the name.
! RUN: sed 's/< 400/< 500/' %s > %t.f90
! RUN: not graupel-opt %t.f90 @%t.flag 2>&1 | FileCheck %s --check-prefix=GONE
! RUN: sed 's/^  end do/if (q(i) > 0 .and. t(i) < 400) t(i) = 0\n&/' %s > %t.f90
! RUN: not graupel-opt %t.f90 @%t.flag 2>&1 | FileCheck %s --check-prefix=GONE
! GONE: error: guard WET: the entry reaches no IF named melt::if-{{.*}}--emit=guards

! RUN: not graupel-opt %t.mlir --emit=guards 2>&1 | FileCheck %s --check-prefix=IR
! IR: error: guards are named in Fortran



subroutine melt(n, t, q)
  integer, intent(in) :: n
  real(8), intent(inout) :: t(n), q(n)
  logical :: warm
  integer :: i

  do i = 1, n
    warm = t(i) > 273
    if (warm) q(i) = q(i)/2
    if (q(i) > 0 .and. &  ! a comment (with a parenthesis
        t(i) < 400) then
      t(i) = t(i) - q(i)
    else if (q(i) < -1) then
      q(i) = -1
    end if
    if (warm) t(i) = t(i) + 1
  end do
end subroutine
