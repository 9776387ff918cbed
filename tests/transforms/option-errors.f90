! Every numeric option of every pass refuses a negative number.
! RUN: not %opt %s --sdf-unroll=most=-5 2>&1 | FileCheck %s -DPASS=unroll -DOPTION=most
! RUN: not %opt %s --sdf-fuse=most-shift=-5 2>&1 | FileCheck %s -DPASS=fuse -DOPTION=most-shift
! RUN: not %opt %s --sdf-shrink=most-window=-5 2>&1 | FileCheck %s -DPASS=shrink -DOPTION=most-window
! RUN: not %opt %s --sdf-recompute=most=-5 2>&1 | FileCheck %s -DPASS=recompute -DOPTION=most
! RUN: not %opt %s --sdf-blend=most=-5 2>&1 | FileCheck %s -DPASS=blend -DOPTION=most
! RUN: not %opt %s --sdf-thread=grain=-5 2>&1 | FileCheck %s -DPASS=thread -DOPTION=grain
! RUN: not %opt %s --sdf-tile=size=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-reduce=outer=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-reduce=fan-in=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-vectorize=width=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-pack=columns=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-pack=levels=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-blocks=size=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-blocks=registers=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-blocks=tile-registers=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-coarsen=size=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-prefetch=distance=-5 2>&1 | FileCheck %s --check-prefix=RANGE
! RUN: not %opt %s --sdf-fission=after=-5 2>&1 | FileCheck %s --check-prefix=UNSIGNED

! CHECK: error: '[[OPTION]]' of sdf-[[PASS]] must not be negative, but is -5
! RANGE: error: {{.*}} must
! UNSIGNED: '-5'
subroutine double(n, a)
  real(8) :: a(n)
  a = 2*a
end subroutine
