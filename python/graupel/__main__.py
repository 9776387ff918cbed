import sys

from graupel.cli import main

sys.exit(main())
