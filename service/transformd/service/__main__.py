import sys

from transformd.service.cli import script

sys.exit(script())
