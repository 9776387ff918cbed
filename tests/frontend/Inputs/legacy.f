C     Fixed form, implicit types and no module.
      SUBROUTINE RELAX(N, X, PACE)
      USE KINDS
      IMPLICIT REAL(WP) (A-H, O-Z)
      DIMENSION X(N)
      DATA TARGET /0.25D0/
      DO 10 I = 1, N
         X(I) = X(I) + PACE*
     &          (TARGET - X(I))
   10 CONTINUE
      END
