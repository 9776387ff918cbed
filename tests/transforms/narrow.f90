! RUN: %opt %s --f32=rate | FileCheck %s
! RUN: %opt %s --f32=narrow.f90:59 | FileCheck %s --check-prefix=LINES
! RUN: %opt %s --f32=RATE --emit=schedule | FileCheck %s --check-prefix=SCHEDULE
! RUN: %same %s n=99 --range x=0:3 --range y=0.1:2 --rtol 2e-6 -- --math=fast --f32=rate \
! RUN:   -- --math=fast --f32=narrow.f90:57-61 -- --math=fast --f32=rate,narrow.f90:59
! RUN: not %same %s n=99 --range x=0:3 --range y=0.1:2 --rtol 1e-10 -- --math=fast --f32=rate

! Inputs beyond f32's range, and products that leave it on their way, are left to f64.
! DEFINE: %{exact} = --rtol 1e-13 -- --math=fast --f32=rate
! RUN: %same %s n=99 --range x=1e50:1e51 --range y=0.1:2 %{exact}
! RUN: %same %s n=99 --range x=1e-51:1e-50 --range y=0.1:2 %{exact}
! RUN: %same %s n=99 --range x=1e22:1e23 --range y=1e20:1e21 %{exact}
! RUN: %same %s n=99 --range x=1e-25:1e-24 --range y=1e-21:1e-20 %{exact}
! RUN: %same %s n=99 --range x=1:2 --range y=1e45:1e46 %{exact}

! RUN: not %opt %s --f32=rate --math=strict 2>&1 | FileCheck %s --check-prefix=STRICT
! RUN: not %opt %s --f32=rates 2>&1 | FileCheck %s --check-prefix=NAME
! RUN: not %opt %s --f32=narrow.f90:1-5 2>&1 | FileCheck %s --check-prefix=EMPTY
! RUN: not %opt %s --f32=narrow.f90:a 2>&1 | FileCheck %s --check-prefix=FORM

! The test of the input and the sum into the state stay in f64.
! CHECK:      arith.cmpf ogt, {{.*}} : f64
! CHECK:      math.powf {{.*}} : f32
! CHECK:      arith.extf
! CHECK:      scf.if
! CHECK:      } else {
! CHECK:        math.powf {{.*}} : f64
! CHECK:      arith.addf {{.*}} : f64
! LINES-NOT:  math.powf {{.*}} : f32
! LINES:      math.exp {{.*}} : f32
! SCHEDULE:      sdf-narrow{where=RATE}
! SCHEDULE:      sdf-columns
! STRICT: error: cannot compute 'rate' in f32: it changes results, and math is strict
! NAME: error: cannot compute 'rates' in f32: it is not among the procedures {{.*}}(rate)
! EMPTY: error: cannot compute 'narrow.f90:1-5' in f32: no code of the program comes from those lines
! FORM: write the lines as FILE:FIRST-LAST
module mixed
  implicit none
  private
  public :: step
contains
  pure real(8) function rate(x, y)
    real(8), intent(in) :: x, y
    rate = 0
    if (x > 0) rate = min((x*x)/y, 1.0d30)**0.75d0
  end function

  subroutine step(n, x, y, r, q, e)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), y(n)
    real(8), intent(out) :: r(n), e(n)
    real(8), intent(inout) :: q(n)
    integer :: i

    do i = 1, n
      ! The line numbers of this loop are in the commands above.
      r(i) = rate(x(i), y(i))
      q(i) = q(i) + r(i)
      e(i) = exp(-x(i))*y(i)
    end do
  end subroutine
end module
