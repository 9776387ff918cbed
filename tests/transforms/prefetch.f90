! RUN: %opt %s --sdf-blocks --sdf-prefetch=distance=3 | FileCheck %s
! RUN: %opt %s --sdf-prefetch -o /dev/null 2>&1 | FileCheck %s --check-prefix=UNMAPPED
! RUN: %opt %s --sdf-tile=size=32 --sdf-sink-maps --sdf-blocks --sdf-prefetch -o /dev/null 2>&1 \
! RUN:   | FileCheck %s --check-prefix=UNMAPPED
! RUN: not %opt %s --sdf-prefetch=distance=0 2>&1 | FileCheck %s --check-prefix=DISTANCE

! The distance counts from the furthest level that an iteration reads.
! CHECK: sdf.read %b[{{.*}}] {prefetch = -4 : i64}
! CHECK: sdf.read %b[{{.*}}] : <
! CHECK: sdf.read %w[{{.*}}] : <
! UNMAPPED: remark: sdf-prefetch did nothing: there is no vector map, and no thread of a GPU steps through an argument
! DISTANCE: error: the distance must lie between 1 and 1024
subroutine upwards(n, m, a, b, w)
  real(8) :: a(n, m), b(n, m), w(m), x
  do i = 1, n
    x = 0
    do k = m, 2, -1
      x = x*b(i,k) + b(i,k-1)
      a(i,k) = x*w(k)
    end do
  end do
end subroutine
