"""Starts the command line, in a process that is tuned for a short life."""

import gc
import os


def main() -> None:
    # knarr does no large matrix products, and numpy's pool of threads spins on the other cores as it starts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules live as long as the process, so looking for garbage among them, now or at exit, is time lost.
    gc.disable()
    from knarr import cli

    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    try:
        cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
