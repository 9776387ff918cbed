real(wp), parameter :: rate = RATE
