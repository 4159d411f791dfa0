from harness import N

SCALE = N
