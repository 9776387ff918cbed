! RUN: %opt %s --entry fade --init prepare --schedule=auto --emit=loops --werror | FileCheck %s
! RUN: %opt %s --entry fade --init prepare --schedule=auto --emit=loops --werror --target=cuda:sm_90 | FileCheck %s
! RUN: %opt %s --entry fade --init prepare --schedule=auto -o %t.mlir && FileCheck %s --check-prefix=IR < %t.mlir
! RUN: sed '0,/sdf.name = "table"/s//sdf.name = "other"/' %t.mlir > %t.bad.mlir
! RUN: not %opt %t.bad.mlir --emit=shared -o %t/libbad.so 2>&1 | FileCheck %s --check-prefix=BAD
! RUN: %opt %s --entry scale --init prepare --schedule=auto | FileCheck %s --check-prefix=FOLDED
! RUN: %opt %s --entry disturb --init prepare --schedule=auto --emit=loops | FileCheck %s --check-prefix=GUARDED

! CHECK: set-up, run once: {{.*}}table
! CHECK-NEXT: program fade
! CHECK-NOT: {{20000|500}}

! IR: sdf.program @fade(
! IR: !sdf.array<500xf64> {sdf.intent = "in", sdf.kept, sdf.name = "table"}
! IR-NOT: math.exp
! IR: module @set_up
! IR: !sdf.array<500xf64> {sdf.intent = "out", sdf.name = "table"}
! IR: math.exp

! BAD: error: the entry and its set-up do not agree on the argument 'other'

! FOLDED-NOT: sdf.kept
! FOLDED: arith.constant 1.000000e+01
! FOLDED-NOT: set_up

! What follows a check of the entry stays behind it.
! GUARDED: set-up, run once
! GUARDED: = 1 .. 700
module series
  real(8), private :: strength, table(500), weights(4), weight
contains
  subroutine prepare(x)
    real(8), intent(in) :: x
    integer :: j
    strength = 1
    do j = 1, 20000
      strength = strength*exp(-x/j**2)
    end do
    do j = 1, 500
      table(j) = exp(x*j)
    end do
    do j = 1, 4
      weights(j) = j
    end do
    weight = sum(weights)
  end subroutine

  subroutine fade(w, row)
    real(8), intent(inout) :: w(:)
    integer, intent(in) :: row(:)
    w = w*strength + table(row)
  end subroutine

  subroutine scale(w)
    real(8), intent(inout) :: w(:)
    w = w*weight
  end subroutine

  subroutine disturb(w, row)
    real(8), intent(inout) :: w(:)
    integer, intent(in) :: row(:)
    real(8) :: local(700)
    integer :: j
    if (w(1) < 0) error stop "negative"
    do j = 1, 700
      local(j) = strength*j
    end do
    w = w + local(row)
  end subroutine
end module
