"""What a decoder might do in a confined child."""

import os
import signal
import time


def hang(file, progress):
    progress(0.5)
    time.sleep(600)


def hoard(file, progress):
    return len(bytearray(2**30))


def crash(file, progress):
    os.abort()


def shut_down(file, progress):
    signal.raise_signal(signal.SIGTERM)


def chatter(file, progress):
    print("not a report", flush=True)
    return file.read(4).hex() * 50_000
