# `make original` builds the model as it is, and `make ported` with graupel's library.
FC = gfortran
FFLAGS = -O2 -fopenmp
GRAUPEL_FLAGS = --source-dir src --entry warm_rain_run --ignore-call count_call
VPATH = src
modules = kinds.o timers.o warm_rain.o

ported: model.F90 rain_mod.o $(modules) librain.a
	$(FC) $(FFLAGS) -DPORTED $^ -lm -ldl -lpthread -o $@

original: model.F90 $(modules)
	$(FC) $(FFLAGS) $^ -o $@

# -MD writes librain.d, which lists every file that graupel-opt has read.
librain.a: Makefile $(SCHEDULE)
	graupel-opt $(GRAUPEL_FLAGS) --fflags='$(FFLAGS)' $(SCHEDULE:%=--schedule=%) \
	  --capture -g -MD -MP --emit=static -o $@
-include librain.d

rain_mod.o: librain.a $(modules)
	$(FC) $(FFLAGS) -c rain_mod.f90

warm_rain.o: constants.inc kinds.o timers.o

%.o: %.f90
	$(FC) $(FFLAGS) -c $<
%.o: %.F90
	$(FC) $(FFLAGS) -c $<
