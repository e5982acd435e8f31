"""Draws a kernel from a seed. It may race, but it stays in bounds and never hangs or misuses a barrier.

Statements see the thread `t`, its value `v`, the innermost loop counter `i`, and the buffers `b0`, `b1`, ...
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from random import Random

from tree import MOST_TRIPS, Body, Branch, Call, Kernel, Loop, Simple, Statement

BULK_WORDS = 32
DEEPEST = 3


class Together(IntEnum):
    """Which threads reach a place together."""

    NONE = 0
    ROLE = 1
    BLOCK = 2
    CLUSTER = 3


@dataclass(frozen=True)
class Place:
    together: Together
    barrier: str = ""  # the statement that makes those threads meet
    depth: int = 0
    loops: int = 0
    in_callee: bool = False


def reading(buffer: int, code: str, meaning: str = "") -> Simple:
    return Simple(code, meaning or code, reads=frozenset({buffer}))


def writing(buffer: int, code: str, meaning: str = "") -> Simple:
    return Simple(code, meaning or code, writes=frozenset({buffer}))


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.threads = random.choice([32, 64, 64, 96, 128])
        self.blocks = random.choice([1, 1, 1, 1, 2])
        self.buffers = ("static",) * random.randint(1, 2)
        self.buffers += random.choice([(), (), ("static",), ("dynamic",), ("global",)])
        self.shared = [index for index, kind in enumerate(self.buffers) if kind != "global"]
        # The share of the synchronisation that the kernel's author remembers.
        self.care = random.choice([1.0, 1.0, 0.85, 0.6, 0.0])
        self.has_async = random.random() < 0.35
        # Counted barriers do not excuse threads that have exited.
        self.has_roles = self.threads > 32 and random.random() < 0.3
        self.may_return = not self.has_roles and random.random() < 0.15
        self.statements_left = random.randint(3, 12)
        self.callees: list[tuple[Place, Call]] = []

    def remembered(self, *statements: str) -> Body:
        return tuple(Simple(code) for code in statements if code and self.random.random() < self.care)

    def own_index(self) -> str:
        """No two threads get the same one."""
        size, pick = self.threads, self.random.randint
        choices = ["t", "t", f"{size} + t", f"{size - 1} - t", f"t ^ {pick(1, 31)}", f"2 * t + {pick(0, 1)}"]
        choices += [f"(t + {pick(1, size)}) % {size}", f"(i & 1) * {size} + t", f"(t + i) % {size}"]
        return self.random.choice([*choices, f"t % 8 * {size // 8} + t / 8", "t ^ (t >> 3 & 3)"])

    def any_index(self) -> str:
        size, pick = self.threads, self.random.randint
        shared = [str(pick(0, size)), "t / 2", "t / 32 * 32", "t % 32", "i", f"t + {pick(1, 40) % size}"]
        if self.random.random() < 0.6:
            return self.own_index()
        return self.random.choice([*shared, f"in[t] % {2 * size}", f"~i % 2 * {size} + t"])

    def load(self, _: Place) -> Body:
        buffer = self.random.randrange(len(self.buffers))
        return (reading(buffer, f"v = 3 * v + b{buffer}[{self.any_index()}];"),)

    def store(self, _: Place) -> Body:
        buffer = self.random.randrange(len(self.buffers))
        own = f"b{buffer}[{self.own_index()}]"
        choices = [f"{own} = ++v;", f"{own} += ++v;", f"atomicAdd(&b{buffer}[{self.any_index()}], v);"]
        choices += [f"if (t == {self.random.randrange(self.threads)}) b{buffer}[{self.any_index()}] = ++v;"]
        return (writing(buffer, self.random.choices(choices, [6, 1, 1, 1])[0]),)

    def remote(self, _: Place) -> Body:
        buffer = self.random.choice(self.shared)
        peer = f"in_block(b{buffer}, cluster_rank() ^ 1)"
        if self.random.random() < 0.5:
            return (reading(buffer, f"v += {peer}[{self.any_index()}];"),)
        return (writing(buffer, f"{peer}[{self.own_index()}] = ++v;"),)

    def copy(self, place: Place) -> Body:
        buffer = self.random.choice(self.shared)
        to, source = f"b{buffer}[{self.own_index()}]", f"in[t + i + {self.random.randrange(99)}]"
        start = writing(buffer, f"copy_async(&{to}, &{source}); copy_commit();", f"{to} = {source};")
        meanwhile = self.load(place) if self.random.random() < 0.3 else ()
        return (start, *meanwhile, *self.remembered("copy_wait<0>();"))

    def bulk_store(self, place: Place) -> Body:
        buffer = self.random.choice(self.shared)
        start = f"if (t == 0) {{ bulk_store(sent, b{buffer}, {4 * BULK_WORDS}); bulk_commit(); }}"
        meaning = f"if (t == 0) for (int k = 0; k < {BULK_WORDS}; ++k) sent[k] = b{buffer}[k];"
        step = f" sent += {BULK_WORDS};"
        before = self.remembered("proxy_fence();", place.barrier)
        after = self.remembered("if (t == 0) bulk_wait_read<0>();")
        return (*before, reading(buffer, start + step, meaning + step), *after)

    def bulk_load(self, place: Place) -> Body:
        buffer, size = self.random.choice(self.shared), 4 * BULK_WORDS
        # Without the barrier, thread 0 could run two phases ahead of a waiter.
        code = (
            f"if (t == 0) {{ mbarrier_expect(&landed, {size}); bulk_load(b{buffer}, in, {size}, &landed); }}"
        )
        code += " mbarrier_wait(&landed, phase++ & 1); __syncthreads();"
        meaning = f"if (t == 0) for (int k = 0; k < {BULK_WORDS}; ++k) b{buffer}[k] = in[k];"
        return (*self.remembered("proxy_fence();", place.barrier), writing(buffer, code, meaning))

    def branch(self, place: Place) -> Body:
        limit = self.random.randrange(1, self.threads)
        uniform = self.random.random() < 0.35
        if uniform:
            condition = self.random.choice(["n > 2", "n < 2", "i & 1", "i != n - 1", "blockIdx.x == 0"])
            by_block = "blockIdx" in condition and place.together == Together.CLUSTER
            inner = replace(place, together=Together.BLOCK, barrier="__syncthreads();") if by_block else place
        else:
            condition = self.random.choice([f"t < {limit}", f"t >= {limit}", "t < 32", "t & 1", "in[t] & 1"])
            inner = replace(place, together=Together.NONE, barrier="")
        otherwise = self.nested(inner) if self.random.random() < 0.3 else ()
        # In a cluster, two blocks on opposite arms have no order either.
        alike = uniform and not ("blockIdx" in condition and self.blocks > 1)
        return (Branch(condition, alike, self.nested(inner), otherwise),)

    def loop(self, place: Place) -> Body:
        inner = replace(place, loops=place.loops + 1)
        if self.random.random() < 0.85:
            return (Loop(self.random.choice(["n", "n", "2", str(MOST_TRIPS)]), self.nested(inner)),)
        return (
            Loop(f"t % {MOST_TRIPS + 1}", self.nested(replace(inner, together=Together.NONE, barrier=""))),
        )

    def roles(self, place: Place) -> Body:
        cut = 32 * self.random.randrange(1, self.threads // 32)
        # Each split has its own ids, as one role may run on into the next.
        first_id = 1 + 4 * (cut // 32 - 1)
        arms = []
        for barrier_id, size in enumerate((cut, self.threads - cut), first_id):
            barrier = "__syncwarp();" if size == 32 else f"named_sync({barrier_id}, {size});"
            arms.append(self.nested(replace(place, together=Together.ROLE, barrier=barrier)))
        if self.random.random() < 0.5:
            return (Branch(f"t < {cut}", False, arms[0], arms[1]),)
        # The first role hands over to the second, and waits for it to finish.
        full, empty = (f"({barrier_id}, {self.threads});" for barrier_id in (first_id + 2, first_id + 3))
        producer = (*arms[0], Simple(f"named_arrive{full} named_sync{empty}"))
        consumer = (Simple(f"named_sync{full}"), *arms[1], Simple(f"named_arrive{empty}"))
        return (Branch(f"t < {cut}", False, producer, consumer),)

    def call(self, place: Place) -> Body:
        order = self.random.sample(self.shared, len(self.shared))
        buffers = (*order, *range(len(order), len(self.buffers)))
        usable = [call for made, call in self.callees if made.barrier in ("", place.barrier)]
        if usable and self.random.random() < 0.6:
            return (replace(self.random.choice(usable), buffers=buffers),)
        call = Call(buffers, self.random.random() < 0.5, self.nested(replace(place, in_callee=True)))
        self.callees.append((place, call))
        return (call,)

    def early_return(self, _: Place) -> Body:
        leaves = f"if (t >= {self.random.randrange(1, self.threads)}) {{ out[g] = v;"
        return (Simple(f"{leaves} return; }}", f"{leaves} on = false; }}"),)

    def statement(self, place: Place) -> Body:
        nests = place.depth < DEEPEST and self.statements_left > 1
        whole_block = place.together >= Together.BLOCK and not place.in_callee
        weights: dict[Callable[[Place], Body], float] = {
            self.load: 6,
            self.store: 6,
            self.remote: 4 * (self.blocks > 1),
            self.copy: 3 * self.has_async,
            self.bulk_store: 1 * (self.has_async and whole_block),
            self.bulk_load: 1 * (self.has_async and whole_block),
            self.branch: 2 * nests,
            self.loop: 2.5 * (nests and place.loops < 2),
            self.roles: 5 * (nests and self.has_roles and whole_block),
            self.call: 1.5 * nests,
            self.early_return: 3 * (self.may_return and not place.depth),
        }
        self.statements_left -= 1
        made = self.random.choices(list(weights), list(weights.values()))[0](place)
        barrier = place.barrier
        if place.together >= Together.ROLE and self.care < 1 and self.random.random() < 0.15:
            barrier = "__syncthreads();" if place.together == Together.CLUSTER else "__syncwarp();"
        return (*made, *self.remembered(barrier))

    def nested(self, place: Place) -> Body:
        inner = replace(place, depth=place.depth + 1)
        most = 1 if place.together == Together.NONE and self.care == 1 else 3
        return tuple(made for _ in range(self.random.randint(1, most)) for made in self.statement(inner))

    def kernel(self) -> Kernel:
        in_cluster = self.blocks > 1
        top = (
            Place(Together.CLUSTER, "cluster_sync();")
            if in_cluster
            else Place(Together.BLOCK, "__syncthreads();")
        )
        body: list[Statement] = []
        while self.statements_left > 0:
            body += self.statement(top)
        for buffer in range(len(self.buffers)):
            body.append(reading(buffer, f"v = 3 * v + b{buffer}[{self.own_index()}];"))
        return Kernel(self.threads, self.blocks, self.random.random() < 0.8, self.buffers, tuple(body))


def generate(seed: int) -> Kernel:
    return Generator(seed).kernel()
