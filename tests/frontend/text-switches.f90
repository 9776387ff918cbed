! Comparisons and SELECT CASE on texts that the source gives.
! RUN: %same %s n=17 --common='--entry choose' -- --schedule=none --
!
! A comparison of constants leaves nothing behind.
! RUN: %opt %s --entry folded --schedule=none | FileCheck %s --implicit-check-not=scf.if --implicit-check-not=arith.select
! CHECK: arith.constant 2.800000e+06
module phases
  implicit none
  type :: gas
    character(4) :: name
    real(8) :: mass
  end type
  type(gas), parameter :: gases(3) = [gas('co2', 44d0), gas('h2o', 18d0), gas('o3', 48d0)]
  character(*), parameter :: method = 'implicit'
  character(5), parameter :: kinds(3) = ['rain ', 'snow ', 'hail ']
contains
  real(8) function latent(phase)
    character(1), intent(in), optional :: phase
    character(1) :: own
    own = 'l'
    if (present(phase)) own = phase
    latent = 2.5d6
    if (own == 's') latent = 2.8d6
  end function

  integer function rank_of(name)
    character(*), intent(in) :: name
    select case (trim(adjustl(name)))
    case ('rain', 'drizzle')
      rank_of = 1
    case ('s':'t')
      rank_of = 2
    case default
      rank_of = -len(name)
    end select
  end function

  subroutine folded(w)
    real(8), intent(inout) :: w(:)
    if (method(1:3) == 'imp' .and. method /= 'explicit') w = w*latent('solid')
  end subroutine

  subroutine choose(n, t, which, r, k)
    integer, intent(in) :: n, which(n)
    real(8), intent(in) :: t(n)
    real(8), intent(out) :: r(n)
    integer, intent(out) :: k(n,4)
    character(8) :: state, seen(2)
    integer :: i, g

    seen = 'none'
    do i = 1, n
      state = 'ice'
      if (t(i) > 0) state = 'liquid'
      if (t(i) > 0.5d0) state = 'va' // 'pour'
      r(i) = latent() + latent(state(2:2))
      do g = 1, size(gases)
        if (gases(g)%name == 'h2o' .and. state == 'vapour  ') r(i) = gases(g)%mass
      end do
      k(i,1) = rank_of(kinds(which(i))) + 10*rank_of('  drizzle')
      k(i,2) = len_trim(state) + 10*index(state, 'i')
      k(i,3) = merge(1, 0, state < 'j') + merge(2, 0, lge(state, 'liquid'))
      k(i,4) = merge(1, 0, seen(1 + mod(i, 2)) == state)
      seen(1 + mod(i, 2)) = state
    end do
  end subroutine
end module
