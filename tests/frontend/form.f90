! What the lifted program looks like: arguments, names, labels, functions and source lines.
! RUN: graupel-opt %s -o %t.mlir
! RUN: %opt %t.mlir | FileCheck %s --implicit-check-not=fastmath --implicit-check-not=cf.
! RUN: FileCheck %s --check-prefix=LINE < %t.mlir
! RUN: %same %s n=9 nz=4 --rtol 1e-15 -- --schedule=none

! The output depends on neither the run nor the folder.
! RUN: rm -rf %t.d && mkdir %t.d && cp %s %t.d && cd %t.d && graupel-opt form.f90 | diff - %t.mlir
module form
  implicit none
  real(8), parameter :: weight(0:2) = [0.25d0, 0.5d0, 0.25d0]
contains
  ! CHECK:      sdf.program @smooth(
  ! CHECK-NEXT:   %n: i32
  ! CHECK-NEXT:   %nz: i32
  ! CHECK-NEXT:   %on: i1
  ! CHECK-NEXT:   %a: !sdf.array<?x?xf64> {sdf.intent = "in"
  ! CHECK-NEXT:   %b: !sdf.array<?x?xf64> {sdf.intent = "inout"
  ! CHECK-NEXT:   %wet: !sdf.array<?xi32> {sdf.intent = "out", sdf.logical
  ! CHECK-NEXT:   %last: !sdf.array<i32> {sdf.intent = "inout"
  ! CHECK-SAME:   attributes {fortran_module = "form"}
  ! CHECK-DAG:  sdf.shape %b[
  ! CHECK-DAG:  sdf.table "weight"
  subroutine smooth(n, nz, on, a, b, wet, last)
    integer :: n, nz, last
    logical :: on
    real(8) :: a(n, 0:nz), b(n, nz)
    logical, intent(out) :: wet(n)
    integer :: i, k, above

    ! CHECK: sdf.map "k.1" %[[K:k[_0-9]*]] =
    ! CHECK:   sdf.map "i.1" %i =
    ! CHECK:     sdf.read %a[%i, %[[K]]]
    ! CHECK:     func.call @damp(
    do k = 1, nz
      above = k - 1
      do i = 1, n
        ! LINE: arith.mulf {{.*}} loc(
        ! LINE: "form.f90":[[@LINE+1]]:9
        b(i,k) = weight(mod(k, 3))*a(i,above)
        call damp(a(i,k), b(i,k))
      end do
    end do
    ! CHECK: sdf.map "wet.1"
    wet = on .and. b(:,1) > 0
    last = k
  end subroutine

  ! CHECK: func.func private @damp(%rate: f64, %q: f64) -> f64
  ! CHECK:   %floor = arith.maxnumf
  ! CHECK:   math.fpowi
  ! CHECK:   math.powf
  pure subroutine damp(rate, q)
    real(8), intent(in) :: rate
    real(8), intent(inout) :: q
    real(8) :: floor
    floor = max(rate, 0.1d0)
    q = q**3 + floor**1.3d0
  end subroutine
end module
