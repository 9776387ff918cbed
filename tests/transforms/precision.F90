! RUN: %opt %s --precision=f32 | FileCheck %s --implicit-check-not=': f64' --implicit-check-not=xf64
! RUN: graupel-opt %s --precision=f32 --emit=llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not=double
! RUN: %same %s n=21 --left="-DWP=4 --emit=baseline --fc='gfortran -O0'" -- --precision=f32
! RUN: %same %s n=21 -- -DWP=4 --precision=f64
! RUN: not %opt %s --precision=f32 -DFACTOR=1d300 2>&1 | FileCheck %s --check-prefix=RANGE

! CHECK-DAG: arith.constant 3.40282347E+38 : f32
! CHECK-DAG: sdf.table {{.*}} as <2xf32>
! LLVM: x float>
! RANGE: error: cannot change the precision: the constant 1.000000e+300 is out of the range of 'f32'
#ifndef WP
#define WP 8
#endif
#ifndef FACTOR
#define FACTOR 1.5
#endif
subroutine scale(n, a)
  integer, intent(in) :: n
  real(WP), intent(inout) :: a(n)
  real(WP), parameter :: weight(2) = [0.25, 0.75]
  do i = 1, n
    if (a(i) < huge(a)) a(i) = a(i)*FACTOR + weight(mod(i, 2) + 1)
  end do
end subroutine
