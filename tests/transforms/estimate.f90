! RUN: %opt %s --sdf-estimate | FileCheck %s
! RUN: %opt %s --math=strict --sdf-estimate 2>&1 | FileCheck %s --check-prefix=STRICT --implicit-check-not=arcp

! CHECK: arith.divf {{.*}} fastmath<arcp>
! CHECK: arith.divf %{{[^ ]*}}, %{{[^ ]*}} : f64
! STRICT: remark: sdf-estimate did nothing: it may change bits
subroutine shares(x, y, ratio, rest)
  real(8), intent(in) :: x, y
  real(8), intent(out) :: ratio, rest
  ratio = x/y
  rest = 1 - x/(x + y)
end subroutine
