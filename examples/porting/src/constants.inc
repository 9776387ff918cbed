real(wp), parameter :: latent_heat = 2.5e6_wp, heat_capacity = 1004.0_wp, vapour_constant = 461.5_wp
