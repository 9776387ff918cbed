# A GitLab job that checks and times a kernel at each commit, fails on a wrong result or a slowdown,
# and keeps the report. It needs a runner with graupel installed and a machine to itself.
performance:
  tags: [benchmark]
  resource_group: benchmark
  variables:
    OMP_PROC_BIND: spread
    OMP_PLACES: cores
    KERNEL: kernels/graupel.f90 --entry graupel_run
    DATA: --qnc 2e8
    SIZE: --grid R2B5
  # The history. A failed job does not add to it, so a slowdown fails until it is mended.
  cache:
    key: records-$CI_COMMIT_REF_SLUG
    fallback_keys: [records-$CI_DEFAULT_BRANCH]
    paths: [records]
  script:
    - graupel-opt $KERNEL --profile --emit=shared -o libauto.so
    - graupel-opt $KERNEL --emit=baseline --fc='gfortran -O3 -march=native' -o libgfortran.so
    - graupel-run verify libauto.so --against libgfortran.so $DATA --steps 10 --records records
    - graupel-run bench libauto.so libgfortran.so $DATA $SIZE --repeats 30 --records records
    - graupel report records --check -o report.html
  artifacts:
    when: always
    expose_as: performance report
    paths: [report.html]
