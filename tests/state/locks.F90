! Directives that protect a module variable from the host's threads are lost, with a warning.
! RUN: graupel-opt %s --entry step -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=warning
! RUN: graupel-opt %s --entry step --ignore-call count_call --werror -o /dev/null
module counted
  integer :: calls, columns, latest
contains
  subroutine count_call(n)
    !$OMP ATOMIC UPDATE
    ! CHECK: locks.F90:[[@LINE+1]]:{{.*}} warning: {{.*}} race on 'calls'
    calls = calls + 1
    latest = n
    !$omp critical (totals)
    if (n > 0) then
      ! CHECK: locks.F90:[[@LINE+1]]:{{.*}} warning: {{.*}} race on 'columns'
      columns = columns + n
    end if
    !$omp end critical (totals)
    latest = latest + 1
  end subroutine

  subroutine step(n, a, total)
    real(8) :: a(n), total
    call count_call(n)
    do i = 1, n
      !$omp atomic
      total = total + a(i)
    end do
  end subroutine
end module
