import gc
import time


def seconds(work, *arguments):
    gc.collect()
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started
