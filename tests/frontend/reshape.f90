! Calls that change an array's rank keep linear subscripts, so the loops in them are maps.
! RUN: %opt %s --entry linear | FileCheck %s --implicit-check-not=remsi \
! RUN:   --implicit-check-not='sdf.scan "i'
! RUN: %same %s lo=3 hi=13 m=4 sets=1 --common='--entry linear' -- --schedule=none --
! RUN: %opt %s --entry handed_on --emit=loops | FileCheck %s --check-prefix=HANDED
! RUN: %same %s n=7 m=4 --common='--entry handed_on' -- --schedule=auto
! RUN: %opt %s --entry spilling | FileCheck %s --check-prefix=SPILL
! RUN: %same %s n=7 m=4 length=17 --common='--entry spilling' -- --schedule=none --
module reshaping
contains
  subroutine sweep(lo, hi, m, sets, x)
    integer, intent(in) :: lo, hi, m, sets
    real(8), intent(inout) :: x(lo:hi,m,sets)
    do l = 1, sets
      do k = 2, m
        do i = lo, hi
          x(i,k,l) = x(i,k,l) - x(i,k-1,l)/3 + i
        end do
      end do
    end do
  end subroutine

  subroutine slab(n, m, x)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: x(1,n,1,m)
    do k = 1, m
      do i = 1, n
        x(1,i,1,k) = x(1,i,1,k)*k + i
      end do
    end do
  end subroutine

  subroutine row(n, x)
    integer, intent(in) :: n
    real(8), intent(inout) :: x(*)
    do i = n, 1, -1
      x(i) = x(i)/2 + i
    end do
  end subroutine

  subroutine block(leading, n, m, x)
    integer, intent(in) :: leading, n, m
    real(8), intent(inout) :: x(leading,*)
    do k = 1, m
      do i = 1, n
        x(i,k) = x(i,k)*3 - i*k
      end do
    end do
  end subroutine

  ! CHECK: sdf.program @linear
  subroutine linear(lo, hi, m, sets, w, v, u)
    integer, intent(in) :: lo, hi, m, sets
    real(8), intent(inout) :: w(lo:hi,m), v(lo:hi,m,3), u(1,lo:hi,m)
    n = hi - lo + 1
    call sweep(lo, hi, m, 1, w)
    call sweep(1, n, m, sets, w)
    call sweep(0, hi - lo, m, 2, v(lo,1,2))
    call sweep(lo, hi, m, 1, u)
    call slab(size(w, 1), m, w)
    call row(n, w(lo,2))
    call row(n - 1, v(lo+1,m,2))
    call block(n, n - 2, m - 1, w(lo+2,2))
    call block(n, n, m, v)
  end subroutine

  ! Each of these runs over the end of a column, into the next.
  ! SPILL-COUNT-4: arith.remsi
  subroutine spilling(n, m, length, w)
    integer, intent(in) :: n, m, length
    real(8), intent(inout) :: w(n,m)
    call row(length, w(1,2))
    call row(n, w(2,1))
    call block(n, n, m - 1, w(3,1))
    call sweep(1, n - 1, m, 1, w)
  end subroutine

  subroutine flat(n, m, x)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: x(n)
    call block(n, n, m, x)
  end subroutine

  ! A routine in between declares only the first column, which does not limit the next one's dummy.
  ! HANDED:      map "k
  ! HANDED-NEXT:   map "i
  subroutine handed_on(n, m, w)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: w(n,m)
    call flat(n, m, w)
    call sweep(1, n, m, 1, w)
  end subroutine
end module
