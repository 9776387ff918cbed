! A scan stops once no column has anything left to do in it.
! DEFINE: %{loops} = --schedule=reference --emit=llvm
! RUN: %same %s n=37 m=19 --common='--entry search' -- -- --schedule=reference -- --math=fast
! RUN: %opt %s --entry search %{loops} | FileCheck %s
! RUN: %same %s n=37 m=19 --common='--entry flagged' -- -- --schedule=reference
! RUN: %opt %s --entry flagged %{loops} | FileCheck %s
! CHECK: %unsettled

! Here the later iterations still count, or may set the flag again.
! RUN: %same %s n=37 m=19 --common='--entry counts' -- -- --schedule=reference
! RUN: %opt %s --entry counts %{loops} | not grep unsettled
! RUN: %same %s n=37 m=19 --common='--entry resumes' -- -- --schedule=reference
! RUN: %opt %s --entry resumes %{loops} | not grep unsettled

subroutine search(n, m, a, found)
  real(8), intent(in) :: a(n,m)
  integer, intent(out) :: found(n,m)
  do i = 1, n
    last = 1
    do k = 1, m
      do j = last, m
        if (a(i,j) > a(i,k)) then
          last = j
          exit
        end if
      end do
      found(i,k) = last
    end do
  end do
end subroutine

subroutine flagged(n, m, a, b)
  real(8) :: a(n,m), b(n,m)
  logical :: rising
  do i = 1, n
    rising = a(i,1) > -0.5d0
    do k = m, 2, -1
      if (rising) then
        b(i,k) = a(i,k)
        rising = a(i,k) > -0.7d0
      end if
    end do
  end do
end subroutine

subroutine counts(n, m, a, rest)
  real(8), intent(in) :: a(n,m)
  integer, intent(out) :: rest(n)
  logical :: rising
  do i = 1, n
    rising = .true.
    left = 0
    do k = 1, m
      if (rising) then
        rising = a(i,k) > 0.5d0
      else
        left = left + k
      end if
    end do
    rest(i) = left
  end do
end subroutine

subroutine resumes(n, m, a, b)
  real(8) :: a(n,m), b(n,m)
  logical :: rising
  do i = 1, n
    rising = .true.
    do k = 1, m
      if (rising) b(i,k) = a(i,k)
      rising = (rising .and. a(i,k) > 0.8d0) .or. k == 9
    end do
  end do
end subroutine
