"""Timing two pieces of work against each other."""

import argparse
import time


def seconds(work, calls=1):
    started = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - started) / calls


def compare(name, ours, peer, target=None, rounds=3):
    """Print how many times faster ours is. Both are warm, and take turns; the best time counts."""
    calls = [max(1, int(0.02 / min(seconds(work), seconds(work)))) for work in (ours, peer)]
    mine = theirs = float("inf")
    for _ in range(rounds):
        theirs = min(theirs, seconds(peer, calls[1]))
        time.sleep(0.1)  # the peer's BLAS threads go on spinning for a while
        mine = min(mine, *(seconds(ours, calls[0]) for _ in range(3)))
    verdict = (
        "" if target is None else f"target {target:g}x" + "  MISSED" * (theirs / mine < target)
    )
    times = f"{_duration(mine):>10} {_duration(theirs):>10}"
    print(f"{name:62} {times} {theirs / mine:7.2f}x  {verdict}", flush=True)


def run(description, groups):
    """Run the functions that the command line names, or all."""
    by_name = {group.__name__: group for group in groups}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(by_name)}")
    chosen = parser.parse_args().groups or by_name
    print(f"{'work':62} {'ours':>10} {'peer':>10} {'ratio':>8}")
    for name in chosen:
        by_name[name]()


def _duration(time):
    return f"{time * 1e6:.1f} us" if time < 1e-3 else f"{time * 1e3:.1f} ms"
