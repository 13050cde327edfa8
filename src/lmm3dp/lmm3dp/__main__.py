import sys

from lmm3dp.cli import main

if __name__ == "__main__":
    sys.exit(main())
