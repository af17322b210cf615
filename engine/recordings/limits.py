"""How much one recording may hold, and what reading it may cost."""

MAX_BYTES = 1024 * 1024 * 1024
MAX_SECONDS = 30 * 60
# 4K, either way up.
MAX_PIXELS = 4096 * 2304
MAX_CHANNELS = 8
MAX_STREAMS = 16

CHECK_SECONDS = 60
CHECK_MEMORY = 2 * 1024**3
# Extraction may take this long, plus so many times the recording's length.
EXTRACT_SECONDS = 120
EXTRACT_SLOWDOWN = 4
# Address space, of which the libraries reserve several times what they use.
EXTRACT_MEMORY = 4 * 1024**3

DAMAGED = "The file is damaged or cut short. Export or copy it again."
TOO_LONG = f"The recording is longer than the limit of {MAX_SECONDS // 60} minutes. Split it."
