"""The ways in which people spell flags and locks.

Thread `t` signals by setting `flags[t]` to `round`, which every hand-over counts up.
"""

from random import Random

FENCES = ("__threadfence();", "__threadfence_block();")


def signal(random: Random) -> str:
    fence = random.choice(FENCES)
    return random.choice(
        [
            f"{fence} ((volatile int *)flags)[t] = round;",
            f"{fence} flags[t] = round;",
            f"{fence} atomicExch(&flags[t], round);",
            "store_release(&flags[t], round);",
        ]
    )


def poll(random: Random, signaller: str) -> str:
    flag = f"&flags[{signaller}]"
    return random.choice([f"*(volatile int *){flag}", f"atomicAdd({flag}, 0)", f"load_acquire({flag})"])


def wait_for_one(random: Random, signaller: str, meanwhile: str = "") -> str:
    """`meanwhile` must have the same effect however often it runs."""
    value, fence = poll(random, signaller), random.choice(FENCES)
    loops = [
        f"do {{ {meanwhile} }} while ({value} < round);",
        f"for (;;) {{ {meanwhile} if ({value} >= round) break; }}",
        f"for (bool seen = false; !seen;) {{ {meanwhile} if ({value} >= round) seen = true; }}",
    ]
    if not meanwhile:
        loops += [f"while ({value} < round) {{}}", f"while ({value} != round) __nvvm_nanosleep(20);"]
    return f"{random.choice(loops)} {fence}"


def wait_for_each(random: Random, signallers: int, then: str) -> str:
    """`then` runs once for each signaller `j`."""
    value, fence = poll(random, "j"), random.choice(FENCES)
    return random.choice(
        [
            f"for (unsigned j = 0; j < {signallers};) if ({value} >= round) {{ {fence} {then} ++j; }}",
            f"for (unsigned j = 0; j < {signallers}; ++j) {{ while ({value} < round) {{}} {fence} {then} }}",
        ]
    )


def under_lock(random: Random, section: str, meanwhile: str) -> str:
    fence = random.choice(FENCES)
    taken = random.choice(["atomicCAS(&lock, 0, 1) == 0", "atomicExch(&lock, 1) == 0"])
    release = random.choice(
        ["atomicExch(&lock, 0);", "*(volatile int *)&lock = 0;", "store_release(&lock, 0);"]
    )
    held = f"{fence} {section} {fence} {release}"
    return random.choice(
        [
            f"while (!({taken})) {{}} {held}",
            f"do {{ {meanwhile} }} while (!({taken})); {held}",
            f"for (bool done = false; !done;) if ({taken}) {{ {held} done = true; }}",
            f"for (;;) {{ {meanwhile} if ({taken}) {{ {held} break; }} }}",
        ]
    )
