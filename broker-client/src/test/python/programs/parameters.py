import os

SCALE = int(os.environ["SWEEP"])
