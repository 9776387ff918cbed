! Texts that the host passes or keeps, compared with constants.
! RUN: %hosted %s scheme --builds strict,fast,baseline -- --entry choose
! RUN: %hosted %s scheme --builds strict --compiler='flang -O3' -- --entry choose
! RUN: not %opt %s --entry ordered 2>&1 | FileCheck %s
module scheme
  implicit none
  character(8) :: closure = 'none'
contains
  subroutine choose(w, method, names)
    real(8), intent(inout) :: w(3)
    character(*), intent(in) :: method
    character(6), intent(in), optional :: names(:)
    if (trim(method) == "it's new") w = w + 1
    if (method /= 'old') w = w + 10
    if (closure == 'smooth') w = 2*w
    if (present(names)) call perturb(w, names)
  end subroutine

  subroutine perturb(w, names)
    real(8), intent(inout) :: w(3)
    character(6), intent(in) :: names(:)
    integer :: k
    do k = 1, size(names)
      select case (names(k))
      case ('mp', 'micro')
        w(1) = w(1) + 100*k
      case ('')
        w(2) = -w(2)
      case default
        w(3) = w(3) + 1000
      end select
    end do
  end subroutine

  subroutine ordered(w, method)
    real(8), intent(inout) :: w(3)
    character(*), intent(in) :: method
    ! CHECK: texts.F90:[[@LINE+1]]:{{.*}} error: this text is known only at run time
    if (method < 'm') w = 0
  end subroutine
end module

#ifdef HOST
program host
  use HOST, only: choose
  use scheme, only: closure
  real(8) :: w(3) = [1, 2, 3]
  character(6) :: names(4) = ['pbl  ', 'micro', '     ', 'mp   ']
  call choose(w, "it's new  ")
  print *, w
  closure = 'smooth'
  call choose(w, 'old', names)
  print *, w
  call choose(w, 'older', names(4:1:-2))
  print *, w
  call choose(w, '', names(1:0))
  print *, w
end program
#endif
