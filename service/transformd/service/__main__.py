import sys

from transformd.service.cli import main

sys.exit(main())
