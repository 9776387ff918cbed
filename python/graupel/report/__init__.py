"""`graupel report`: one page, and a check, from the records of graupel-run."""
