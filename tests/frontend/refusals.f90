! Each construct that cannot be lifted is refused at its line, all in one run, with no output.
! RUN: rm -f %t.mlir
! RUN: not %opt %s --entry refused -o %t.mlir 2>&1 | FileCheck %s --implicit-check-not=error:
! RUN: not ls %t.mlir
! RUN: not %opt %s --entry interfaces 2>&1 | FileCheck %s --check-prefix=ENTRY --implicit-check-not=error:
! RUN: not %opt %s --entry tangled 2>&1 | FileCheck %s --check-prefix=GOTO
module troubles
  implicit none
  type :: holder
    real(8), pointer :: p(:)
  end type
contains
  recursive real(8) function factorial(x) result(y)
    real(8), intent(in) :: x
    y = 1
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: 'factorial' is called recursively
    if (x > 1) y = x*factorial(x - 1)
  end function

  subroutine refused(n, a, b, label)
    integer, intent(in) :: n
    real(8), intent(inout), target :: a(n), b(n)
    character(len=*), intent(in) :: label
    real(8) :: left, right, shared
    integer(2) :: short
    complex(8) :: z
    type(holder) :: many(n)
    integer :: i
    equivalence (left, right)
    common /block/ shared

    a(1) = factorial(a(2))
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: 'left' shares storage through EQUIVALENCE or COMMON
    left = a(1)
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: 'shared' shares storage through EQUIVALENCE or COMMON
    a(3) = shared
    do i = 1, n
      ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: which 'many%p' is meant is known only at run time
      many(i)%p => a
    end do
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: PRINT and WRITE are supported only just before a STOP
    print *, a(1)
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: input and file operations are not supported
    read (5, *) b(1)
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: 'elsewhere' is not defined in the sources; add its file
    call elsewhere(a)
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: 'short' has a type that is not supported
    a(4) = short
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: the intrinsic or C function 'ctanh' is not supported
    z = tanh(cmplx(a(1), 1, 8))
    a(5) = real(z)
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: this text is known only at run time
    if (label > "fast") a(6) = 0
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: the DIM of a shift must be a constant
    b = cshift(a, 1, n)
    ! CHECK: refusals.f90:[[@LINE+1]]:{{.*}} error: the intrinsic or C function 'random_number' is not supported
    call random_number(b)
  end subroutine

  subroutine interfaces(grown)
    real(8), allocatable :: grown(:)

    ! ENTRY: refusals.f90:[[@LINE+1]]:{{.*}} error: the argument 'grown' would get other storage
    allocate (grown(3))
  end subroutine

  subroutine tangled(x)
    real(8) :: x
    if (x > 0) goto 20
10  x = x + 1
20  x = x*2
    ! GOTO: refusals.f90:[[@LINE+1]]:{{.*}} error: this GOTO makes a loop that has two entries
    if (x < 9) goto 10
  end subroutine
end module
