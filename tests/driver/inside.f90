! MLIR's flags show the passes of a schedule at work.
! RUN: %opt %s --schedule=auto -o %t --mlir-pass-statistics 2>&1 | FileCheck %s --check-prefix=COUNTS
! RUN: %opt %s --schedule=auto -o %t --mlir-timing 2>&1 | FileCheck %s --check-prefix=TIMES
! RUN: %opt %s --schedule=auto -o %t --mlir-print-ir-after=sdf-columns 2>&1 | FileCheck %s --check-prefix=IR
! COUNTS:    sdf-columns {{.*}} 1 maps -1 {{.*}} 0 transients -1
! TIMES:     Execution time report
! TIMES:     sdf-columns
! TIMES:     sdf-thread
! TIMES-NOT: Execution time report
! IR:        IR Dump After ColumnsPass
! IR:        sdf.map
! IR:        sdf.scan

! One f64 scalar does not halve the vectors of a kernel that works in f32.
! RUN: %opt %s --target=cpu:x86-64-v3 --emit=schedule | FileCheck %s --check-prefix=WIDTH
! RUN: %same %s n=21 m=5 -- --schedule=auto
! WIDTH: sdf-vectorize{width=8}
subroutine decay(n, m, dt, a)
  real(8) :: dt
  real(4) :: a(n,m), total(n)
  total = 0
  do k = 1, m
    do i = 1, n
      total(i) = total(i)*real(dt/3, 4) + a(i,k)*(1 - a(i,k))/(2 + a(i,k))
      a(i,k) = total(i)*total(i) - a(i,k)/7
    end do
  end do
end subroutine
