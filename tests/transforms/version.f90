! RUN: %opt %s --entry shared --sdf-version --emit=loops 2>&1 | FileCheck %s
! RUN: %opt %s --entry kept --sdf-version --emit=loops 2>&1 | FileCheck %s --check-prefix=KEPT
! RUN: %same %s n=13 m=4 mode=1 --common '--entry shared' -- --sdf-version --schedule=auto
! RUN: %same %s n=13 m=4 mode=7 --common '--entry shared' -- --sdf-version --schedule=auto \
! RUN:   -- --sdf-version --schedule=auto --profile

! Later passes leave the fallback alone, also in IR that was saved.
! RUN: %opt %s --entry shared --math=strict --sdf-version --schedule=auto -o %t.mlir
! RUN: FileCheck %s --check-prefix=SAVED < %t.mlir
! RUN: %opt %s --entry shared -o %t.source.mlir
! RUN: %same %t.source.mlir n=13 m=4 mode=0 --rtol 1e-6 -- --sdf-version --sdf-precision --schedule=auto
! RUN: %opt %t.mlir --sdf-specialize='argument=mode value=2' | FileCheck %s --check-prefix=GONE
! RUN: %opt %t.mlir --emit=llvm | FileCheck %s --check-prefix=CPU
! RUN: %opt %t.source.mlir --sdf-version --schedule=auto --target=cuda:sm_80 --emit=llvm \
! RUN:   | FileCheck %s --check-prefix=GPU

! CHECK:      remark: 'w' passes from one column to another only if mode {{<= 0 .or. mode > 2|> 2 .or. mode <= 0}};
! CHECK:      program shared
! CHECK-NEXT:   if mode {{.*}}: the source's loops, in order
! CHECK-NEXT:   else
! CHECK:          scan "k.1" k = 2 .. m{{$}}
! CHECK-NEXT:       map "i.2"
! CHECK:            map "i.3"

! SAVED:     func.func private @shared_in_order
! SAVED:     sdf.scan "i.3"
! SAVED-NOT: vector
! GONE:      sdf.program
! GONE-NOT:  sdf.fallback
! CPU:       optnone
! GPU:       define {{.*}} @kernel1(
subroutine shared(n, m, mode, a, b, c)
  integer, intent(in) :: n, m, mode
  real(8), intent(in) :: a(n, m)
  real(8) :: b(n, m), c(n, m), w, flux(n)
  integer :: i, k
  w = 0.5d0
  do i = 1, n
    flux(i) = a(i,1)
  end do
  do k = 2, m
    do i = 1, n
      if (mode == 1) then
        w = a(i,k)
      else if (mode == 2) then
        w = 2*a(i,k)
      end if
      b(i,k) = b(i,k-1) + w
    end do
    do i = 1, n
      w = a(i,k)*flux(i)
      flux(i) = w + b(i,k)
      c(i,k) = w
    end do
  end do
end subroutine

! A sum, a loop that is only there to hand a value on, and a condition on a size.
! KEPT:     sdf-version did nothing
! KEPT-NOT: in order
subroutine kept(n, m, report, a, b, total)
  integer, intent(in) :: n, m
  logical, intent(in) :: report
  real(8), intent(in) :: a(n, m)
  real(8) :: b(n, m), total, s, last
  integer :: i, k
  s = 0
  do i = 1, n
    s = s + a(i,1)
    b(i,1) = 0
  end do
  if (report) total = s
  last = 0
  if (report) then
    do i = 1, n
      b(i,2) = last
      last = a(i,2)
    end do
  end if
  do i = 1, n
    do k = 3, m
      last = a(i,k)
    end do
    b(i,1) = last
  end do
end subroutine

! The loop is the program, and an option that is off by default leaves a value stale. The search in
! the list of options is no loop over columns.
! RUN: %opt %s --entry perturbed --sdf-version --emit=loops 2>&1 | FileCheck %s --check-prefix=MAIN
! RUN: %same %s n=13 m=4 options=2 spread=0 --common '--entry perturbed' -- --schedule=auto
! RUN: %same %s n=13 m=4 options=2 spread=1 --common '--entry perturbed' -- --schedule=auto
! MAIN-NOT: 'gain'
! MAIN:     remark: 'drawn' passes from one column to another only if spread > 0;
! MAIN-NOT: 'gain'
! MAIN:     map "i.1"
subroutine perturbed(n, m, options, spread, gains, chance, a)
  integer, intent(in) :: n, m, options, spread
  real(8), intent(in) :: gains(options), chance(n)
  real(8) :: a(n, m), gain, drawn, factor
  integer :: i, j, k
  gain = 1
  drawn = 0.5d0
  do j = 1, options
    if (gains(j) > 0) gain = gains(j)
  end do
  do i = 1, n
    factor = 1
    if (spread > 0) then
      if (chance(i) > 0) drawn = chance(i)
      factor = gain*drawn
    end if
    do k = 2, m
      a(i,k) = factor*a(i,k-1) + a(i,k)
    end do
  end do
end subroutine
