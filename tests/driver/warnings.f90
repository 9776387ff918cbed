! DEFINE: %{build} = %opt %s --schedule=auto --emit=loops -o %t

! One warning for each cause, with the line, the variable and the remedy.
! RUN: %{build} --entry carried 2>&1 | FileCheck %s --check-prefix=CARRIED --implicit-check-not=warning
! RUN: rm -f %t && not %{build} --entry carried --werror 2>&1 | FileCheck %s --check-prefix=WERROR
! RUN: not ls %t
! CARRIED: warnings.f90:[[#@LINE+5]]:5: warning: loop 'i.1' runs one iteration at a time, because 'last' is carried {{.*}} --assume-parallel=i
! WERROR:  error: there are warnings, and --werror makes them errors
subroutine carried(n, m, a, last)
  real(8) :: a(n,m), last
  do k = 1, m
    do i = 1, n
      last = a(i,k) - last*last
      a(i,k) = last
    end do
    do i = 1, n
      last = a(i,k)*last + 1
      a(i,k) = last
    end do
  end do
end subroutine

! RUN: %{build} --entry skewed --target=cuda:sm_90 2>&1 | FileCheck %s --check-prefix=LAUNCHES
! LAUNCHES: warning: loop 'k.1' launches a kernel in every iteration, because 'a' is written by each column at line [[#@LINE+5]]
subroutine skewed(n, m, a)
  real(8) :: a(n+1,m)
  do k = 2, m
    do i = 1, n
      a(i,k) = a(i+1,k-1)
    end do
  end do
end subroutine

! RUN: %{build} --entry row --target=cuda:sm_90 2>&1 | FileCheck %s --check-prefix=THREAD
! THREAD: warning: loop 'k.1' runs on one thread of the GPU, because 'a' is
subroutine row(n, m, a)
  real(8) :: a(n,m)
  do k = 2, m
    a(1,k) = a(1,k)*a(1,k-1)
  end do
end subroutine

! Only a NaN fails both tests, so the columns are independent in fast math alone.
! RUN: %{build} --entry covered --werror
! RUN: %{build} --entry covered --math=strict 2>&1 | FileCheck %s --check-prefix=STRICT
! STRICT: warning: {{.*}} 'w' is carried {{.*}} need --math=fast
subroutine covered(n, a)
  real(8) :: a(n), w
  do i = 1, n
    if (a(i) < 0) then
      w = 1
    else if (a(i) >= 0) then
      w = sqrt(a(i))
    end if
    a(i) = w*a(i)
  end do
end subroutine

! The project's kernels are free of warnings, and their remarks are all about source lines.
! RUN: %opt %root/kernels/graupel.mlir --schedule=auto --werror --remarks -o %t 2>&1 | FileCheck %s --check-prefix=QUIET --allow-empty
! RUN: %opt %root/kernels/graupel.mlir --schedule=auto --werror --target=cuda:sm_90 -o %t
! RUN: %opt %root/kernels/burgers.mlir --schedule=auto --werror -o %t
! RUN: %opt %root/kernels/burgers.mlir --schedule=auto --werror --target=cuda:sm_90 -o %t
! RUN: %opt %root/kernels/vlasov.mlir --schedule=auto --werror -o %t
! RUN: %opt %root/kernels/vlasov.mlir --schedule=auto --werror --target=cuda:sm_90 -o %t
! QUIET-NOT: {{did nothing|there is no loop}}

! A search through a list of settings is no loop over the columns.
! RUN: %{build} --entry settings --werror
! RUN: %{build} --entry settings --werror --target=cuda:sm_90
subroutine settings(n, count, kinds, weights, a)
  integer :: count, kinds(count)
  real(8) :: weights(count), a(n), scale
  scale = 1
  do l = 1, count
    if (kinds(l) == 3) scale = scale*scale + weights(l)
  end do
  do i = 1, n
    a(i) = scale*a(i)
  end do
end subroutine
