import sys

from sentinel_web.cli import main

sys.exit(main())
