"""Draws a kernel from a seed. It may race, but it stays in bounds and never hangs or misuses a barrier.

Statements see the thread `t` of `size` (blocks.py), its value `v`, the innermost loop counter `i`, the
arguments (launches.py), and the buffers `b0`, `b1`, ...
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from math import prod
from random import Random

import signals
from blocks import draw_blocks
from launches import MOST_TRIPS
from tree import Body, Branch, Buffer, Call, Kernel, Loop, Simple, fills_before_use

BULK_WORDS = 32
DEEPEST = 3
LONG_TRIPS = (101, 140)
# Large enough to limit the blocks that an SM holds, and small enough that all fit on sm_90a unpacked.
LARGE_WORDS = (2048, 3072, 4096, 8192)
MOST_STAGES = 2  # besides the one that may end the kernel


class Together(IntEnum):
    """Which threads reach a place together."""

    NONE = 0
    ROLE = 1
    BLOCK = 2
    CLUSTER = 3


@dataclass(frozen=True)
class Place:
    together: Together
    barrier: str  # the statement that makes those threads meet
    live: tuple[int, ...]  # the buffers that have been filled and may be used
    depth: int = 0
    loops: int = 0
    first: str = "0"  # the values of `i` in the innermost loop
    last: str = "n - 1"
    in_long_loop: bool = False
    in_callee: bool = False

    def apart(self) -> "Place":
        return replace(self, together=Together.NONE, barrier="")


def reading(buffer: int, code: str, meaning: str = "") -> Simple:
    return Simple(code, meaning or code, reads=frozenset({buffer}))


def writing(buffer: int, code: str, meaning: str = "") -> Simple:
    return Simple(code, meaning or code, writes=frozenset({buffer}))


def skipped_when(iteration: str, barrier: Body) -> Body:
    return (Branch(f"i != {iteration}", True, barrier, ()),)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.block = draw_blocks(random)
        self.sizes = [prod(shape) for shape in self.block.shapes]
        self.fewest = min(self.sizes)
        self.blocks = random.choice([1, 1, 1, 1, 1, 2])
        # A stage is a buffer that lives for a few statements, so that there is something to pack.
        self.has_stages = random.random() < 0.5
        self.stages_left = random.choice([0, 1, MOST_STAGES]) if self.has_stages else 0
        self.has_large_buffers = self.has_stages and random.random() < 0.7
        self.buffers = [self.static_buffer() for _ in range(random.randint(1, 2))]
        extra = random.choice(["", "", "", "static", "dynamic", "global"])
        if extra:
            self.buffers.append(self.static_buffer() if extra == "static" else Buffer(extra))
        # The share of the synchronisation that the kernel's author remembers.
        self.care = random.choice([1.0, 1.0, 1.0, 0.85, 0.6, 0.0])
        self.has_async = random.random() < 0.3
        self.has_signals = random.random() < 0.2
        self.has_signalled = False
        self.long_loops_left = int(random.random() < (0.2 if self.has_stages else 0.06))
        can_split = len(self.sizes) == 1 and self.fewest > 32 and self.fewest % 32 == 0
        self.has_roles = can_split and random.random() < 0.35
        # Neither counted barriers nor flags excuse threads that have exited.
        self.may_return = not self.has_roles and not self.has_signals and random.random() < 0.15
        self.has_returned = False
        self.statements_left = random.randint(3, 12)
        self.callees: list[tuple[Place, Call]] = []

    def static_buffer(self) -> Buffer:
        words = self.random.choice(LARGE_WORDS) if self.has_large_buffers else 2 * max(self.sizes)
        return Buffer("static", words)

    def shared(self, place: Place) -> list[int]:
        return [index for index in place.live if self.buffers[index].kind != "global"]

    def remembered(self, *statements: str) -> Body:
        return tuple(Simple(code) for code in statements if code and self.random.random() < self.care)

    def own_index(self) -> str:
        """No two threads get the same one."""
        pick = self.random.randint
        choices = ["t", "t", "t", "size + t", "size - 1 - t", f"t ^ {pick(1, 31)}", f"2 * t + {pick(0, 1)}"]
        choices += [f"(t + {pick(1, self.fewest)}) % size", "(i & 1) * size + t", "(t + i) % size"]
        choices += ["t ^ (t >> 3 & 3)", "t / 32 * 32 + (t + 1) % 32", "t + shift", "(mode & 1) * size + t"]
        for stride in (8, 32):
            if all(size % stride == 0 for size in self.sizes):
                choices.append(f"t % {stride} * (size / {stride}) + t / {stride}")
        if self.block.axes > 1:
            choices += [
                "x * height + y",
                "x * height + y",
                "y * (width + 1) + x",
                "y * width + width - 1 - x",
            ]
            choices += ["(y + 1) * width + x"]
        return self.random.choice(choices)

    def any_index(self) -> str:
        if self.random.random() < 0.6:
            return self.own_index()
        pick = self.random.randint
        choices = [str(pick(0, self.fewest)), "t / 2", "t / 32 * 32", "t % 32", "i % size", "shift"]
        choices += [f"t + {pick(1, 40) % self.fewest}", "in[t] % (2 * size)", "~i % 2 * size + t"]
        choices += ["t * n % size", f"t * {pick(3, 33)} % (2 * size)"]
        if self.block.axes > 1:
            choices += ["x", "y", "y * width", "i % height * width + x"]
        return self.random.choice(choices)

    def fill(self, buffer: int) -> Simple:
        value = f"v + {buffer}"
        code = self.random.choice(
            [
                f"b{buffer}[2 * t] = b{buffer}[2 * t + 1] = {value};",
                f"b{buffer}[t] = b{buffer}[size + t] = {value};",
                f"for (unsigned k = t; k < 2 * size; k += size) b{buffer}[k] = {value} + k;",
            ]
        )
        return replace(writing(buffer, code), fills=True)

    def last_read(self, buffer: int) -> Simple:
        return reading(buffer, f"v = 3 * v + b{buffer}[{self.own_index()}];")

    def load(self, place: Place) -> Body:
        buffer = self.random.choice(place.live)
        choices = [f"v = 3 * v + b{buffer}[{self.any_index()}];"]
        choices += [f"for (unsigned k = t; k < 2 * size; k += size) v += b{buffer}[2 * size - 1 - k];"]
        choices += [f"for (unsigned k = x; k < size; k += {max(self.sizes) // 3}) v += b{buffer}[k];"]
        choices += [f"for (unsigned k = t; k < {2 * self.fewest}; k += 32) v += b{buffer}[k];"]
        return (reading(buffer, self.random.choices(choices, [12, 1, 1, 1])[0]),)

    def store(self, place: Place) -> Body:
        buffer = self.random.choice(place.live)
        own = f"b{buffer}[{self.own_index()}]"
        choices = [f"{own} = ++v;", f"{own} += ++v;", f"atomicAdd(&b{buffer}[{self.any_index()}], v);"]
        choices += [f"if (t == {self.random.randrange(self.fewest)}) b{buffer}[{self.any_index()}] = ++v;"]
        choices += [self.fill(buffer).code]
        return (writing(buffer, self.random.choices(choices, [6, 1, 1, 1, 1 + 2 * self.has_stages])[0]),)

    def remote(self, place: Place) -> Body:
        buffer = self.random.choice(self.shared(place))
        peer = f"in_block(b{buffer}, cluster_rank() ^ 1)"
        if self.random.random() < 0.5:
            return (reading(buffer, f"v += {peer}[{self.any_index()}];"),)
        return (writing(buffer, f"{peer}[{self.own_index()}] = ++v;"),)

    def copy(self, place: Place) -> Body:
        buffer = self.random.choice(self.shared(place))
        to, source = f"b{buffer}[{self.own_index()}]", f"in[t + i + {self.random.randrange(99)}]"
        start = writing(buffer, f"copy_async(&{to}, &{source}); copy_commit();", f"{to} = {source};")
        meanwhile = self.load(place) if self.random.random() < 0.3 else ()
        return (start, *meanwhile, *self.remembered("copy_wait<0>();"))

    def bulk_store(self, place: Place) -> Body:
        buffer = self.random.choice(self.shared(place))
        start = f"if (t == 0) {{ bulk_store(sent, b{buffer}, {4 * BULK_WORDS}); bulk_commit(); }}"
        meaning = f"if (t == 0) for (int k = 0; k < {BULK_WORDS}; ++k) sent[k] = b{buffer}[k];"
        step = f" sent += {BULK_WORDS};"
        before = self.remembered("proxy_fence();", place.barrier)
        after = self.remembered("if (t == 0) bulk_wait_read<0>();")
        return (*before, reading(buffer, start + step, meaning + step), *after)

    def bulk_load(self, place: Place) -> Body:
        buffer, size = self.random.choice(self.shared(place)), 4 * BULK_WORDS
        # Without the barrier, thread 0 could run two phases ahead of a waiter.
        code = (
            f"if (t == 0) {{ mbarrier_expect(&landed, {size}); bulk_load(b{buffer}, in, {size}, &landed); }}"
        )
        code += " mbarrier_wait(&landed, phase++ & 1); __syncthreads();"
        meaning = f"if (t == 0) for (int k = 0; k < {BULK_WORDS}; ++k) b{buffer}[k] = in[k];"
        return (*self.remembered("proxy_fence();", place.barrier), writing(buffer, code, meaning))

    def uniform_condition(self, place: Place) -> str:
        by_iteration = ["i & 1", f"i != {place.last}", f"i == {place.last}", f"i == {place.first}"]
        if place.in_long_loop:
            late = self.random.randrange(75, LONG_TRIPS[0])
            return self.random.choice([*by_iteration, f"i == {late}", f"i > {late}", f"i < {late}"])
        by_argument = ["n > 2", "n < 2", "mode == 2", "mode & 1", "mode != 0", "shift > 8", "hi - lo == 3"]
        return self.random.choice([*by_iteration, *by_argument, "blockIdx.x == 0"])

    def divergent_condition(self) -> str:
        limit = self.random.randrange(1, self.fewest)
        choices = [f"t < {limit}", f"t >= {limit}", "t < 32", "t & 1", "in[t] & 1", "t < shift"]
        return self.random.choice(
            choices + ["y == 0", "x == 0", "x < y", "y * width != 0"] * (self.block.axes > 1)
        )

    def branch(self, place: Place) -> Body:
        uniform = self.random.random() < (0.8 if place.in_long_loop else 0.45)
        if uniform:
            condition = self.uniform_condition(place)
            by_block = "blockIdx" in condition and place.together == Together.CLUSTER
            inner = replace(place, together=Together.BLOCK, barrier="__syncthreads();") if by_block else place
        else:
            condition, inner = self.divergent_condition(), place.apart()
        otherwise = self.nested(inner) if self.random.random() < 0.3 else ()
        # In a cluster, two blocks on opposite arms have no order either.
        alike = uniform and not ("blockIdx" in condition and self.blocks > 1)
        return (Branch(condition, alike, self.nested(inner), otherwise),)

    def counted(self, place: Place, start: str, end: str, most_trips: int) -> Body:
        inner = replace(place, loops=place.loops + 1, first=start, last=f"{end} - 1")
        body = self.nested(inner)
        # The barrier that ends an iteration is often only there for the next one.
        if body[-1] == Simple(place.barrier) and self.random.random() < (0.6 if place.in_long_loop else 0.2):
            body = body[:-1] + skipped_when(inner.last, body[-1:])
        return (Loop(start, end, most_trips, body),)

    def loop(self, place: Place) -> Body:
        if self.random.random() < 0.15:
            inner = replace(place.apart(), loops=place.loops + 1)
            return (Loop("0", f"t % {MOST_TRIPS + 1}", MOST_TRIPS, self.nested(inner)),)
        ranges = [("0", "n"), ("0", "n"), ("0", "2"), ("0", str(MOST_TRIPS)), ("lo", "hi"), ("lo", "hi")]
        start, end = self.random.choice([*ranges, ("0", "hi / n")])
        return self.counted(place, start, end, MOST_TRIPS)

    def long_loop(self, place: Place) -> Body:
        self.long_loops_left -= 1
        trips = self.random.randint(*LONG_TRIPS)
        return self.counted(replace(place, in_long_loop=True), "0", str(trips), trips)

    def new_stage(self) -> int:
        self.stages_left -= 1
        self.buffers.append(self.static_buffer())
        return len(self.buffers) - 1

    def tiles(self, place: Place) -> Body:
        """A loop over tiles that spares one of its barriers, and then another stage."""
        start, end = self.random.choice([("0", "n"), ("lo", "hi")])
        trips = MOST_TRIPS
        if self.long_loops_left:
            self.long_loops_left -= 1
            trips = self.random.randint(*LONG_TRIPS)
            start, end = "0", str(trips)
        tile, barrier = self.new_stage(), (Simple(place.barrier),)
        body = (self.fill(tile), *self.remembered(place.barrier), *self.load(replace(place, live=(tile,))))
        if self.random.random() < 0.7:
            body += skipped_when(f"{end} - 1", barrier)
        else:
            body = skipped_when(start, barrier) + body
        return (Loop(start, end, trips, body), *self.stage(place))

    def stage(self, place: Place) -> Body:
        buffer = self.new_stage()
        live = (*place.live, buffer) if self.random.random() < 0.4 else (buffer,)
        uses = self.nested(replace(place, live=live)) if self.random.random() < 0.6 else ()
        return (self.fill(buffer), *self.remembered(place.barrier), *uses, self.last_read(buffer))

    def roles(self, place: Place) -> Body:
        threads = self.fewest
        cut = 32 * self.random.randrange(1, threads // 32)
        # Each split has its own ids, as one role may run on into the next.
        first_id = 1 + 4 * (cut // 32 - 1)
        arms = []
        for barrier_id, size in enumerate((cut, threads - cut), first_id):
            barrier = "__syncwarp();" if size == 32 else f"named_sync({barrier_id}, {size});"
            arms.append(self.nested(replace(place, together=Together.ROLE, barrier=barrier)))
        if self.random.random() < 0.5:
            return (Branch(f"t < {cut}", False, arms[0], arms[1]),)
        # The first role hands over to the second, and waits for it to finish.
        full, empty = (f"({barrier_id}, {threads});" for barrier_id in (first_id + 2, first_id + 3))
        producer = (*arms[0], Simple(f"named_arrive{full} named_sync{empty}"))
        consumer = (Simple(f"named_sync{full}"), *arms[1], Simple(f"named_arrive{empty}"))
        return (Branch(f"t < {cut}", False, producer, consumer),)

    def after_earlier_signals(self, place: Place) -> Body:
        """A thread that ran ahead into its next signal would order accesses by luck."""
        is_first, self.has_signalled = not self.has_signalled and not place.loops, True
        return () if is_first else (Simple("__syncthreads();"),)

    def wait(self, place: Place, signallers: int) -> Simple:
        buffer = self.random.choice(place.live)
        signaller = self.random.choice([f"t % {signallers}", str(signallers - 1)])
        form = self.random.choice(["spins", "spins", "stores", "gathers"])
        if form == "stores":
            made = writing(buffer, signals.wait_for_one(self.random, signaller, f"b{buffer}[size + t] = v;"))
        elif form == "gathers":
            gather = f"v += b{buffer}[j];"
            made = reading(buffer, signals.wait_for_each(self.random, min(signallers, 4), gather))
        else:
            made = Simple(signals.wait_for_one(self.random, signaller))
        return replace(made, reorders=True)

    def hand_over(self, place: Place) -> Body:
        """The first threads signal to the others."""
        cut = self.random.choice([cut for cut in (1, 4, 16, 32, 32, 32, 64) if cut < self.fewest])
        start = (*self.after_earlier_signals(place), Simple("++round;"))
        signal, wait = Simple(signals.signal(self.random)), self.wait(place, cut)
        first, second = self.nested(place.apart()), self.nested(place.apart())
        signalling, waiting = f"t < {cut}", f"t >= {cut}"
        form = self.random.choice(["arms", "in turn", "wait first", "wait first"])
        if form == "arms":
            return (*start, Branch(signalling, False, (*first, signal), (wait, *second)))
        signals_now, waits_now = Branch(signalling, False, (signal,), ()), Branch(waiting, False, (wait,), ())
        if form == "in turn":
            return (*start, *first, signals_now, waits_now, *second)
        # All run the statements between, where any barrier hangs.
        return (*start, waits_now, *first, *second, signals_now)

    def locked(self, place: Place) -> Body:
        """Sums, so that the order in which threads get the lock does not show."""
        buffer = self.random.choice(place.live)
        section = " ".join(f"b{buffer}[{self.any_index()}] += v;" for _ in range(self.random.randint(1, 2)))
        other = self.random.choice([index for index in place.live if index != buffer] or [None])
        meanwhile = "" if other is None else f"b{other}[t] = v;"
        code = signals.under_lock(self.random, section, meanwhile)
        written = frozenset(index for index in place.live if f"b{index}[" in code)
        takers = self.random.choice(["t % 32 == 0", "t % 16 == 3", "t < 5"])
        taking = Branch(takers, False, (Simple(code, code, writes=written, reorders=True),), ())
        return (*self.after_earlier_signals(place), taking)

    def call(self, place: Place) -> Body:
        shared = self.shared(place)
        in_global = tuple(index for index in place.live if index not in shared)

        def can_call(made: Place) -> bool:
            has_buffers = len(self.shared(made)) <= len(shared) and set(made.live) <= {
                *self.shared(made),
                *in_global,
            }
            return has_buffers and made.barrier in ("", place.barrier)

        usable = [(made, call) for made, call in self.callees if can_call(made)]
        if usable and self.random.random() < 0.6:
            made, call = self.random.choice(usable)
        else:
            body = self.nested(replace(place, in_callee=True))
            made, call = place, Call((*shared, *in_global), (), self.random.random() < 0.5, body)
            self.callees.append((made, call))
        count = len(self.shared(made))
        return (replace(call, buffers=(*self.random.sample(shared, count), *call.parameters[count:])),)

    def early_return(self, _: Place) -> Body:
        self.has_returned = True
        leaves = f"if (t >= {self.random.randrange(1, self.fewest)}) {{ out[g] = v;"
        return (Simple(f"{leaves} return; }}", f"{leaves} on = false; }}"),)

    def barrier_after(self, place: Place) -> Body:
        barrier = place.barrier
        if place.together >= Together.ROLE and self.care < 1 and self.random.random() < 0.15:
            barrier = "__syncthreads();" if place.together == Together.CLUSTER else "__syncwarp();"
        kept = self.remembered(barrier)
        if kept and place.loops and self.random.random() < (0.12 if place.in_long_loop else 0.06):
            return skipped_when(self.random.choice([place.first, place.last]), kept)
        return kept

    def statement(self, place: Place) -> Body:
        nests = place.depth < DEEPEST and self.statements_left > 1
        whole_block = place.together >= Together.BLOCK and not place.in_callee
        # These cost too much to run a hundred times.
        seldom = whole_block and not place.in_long_loop
        # It takes every thread to fill a buffer, in each block whose copy a peer may use.
        in_all_blocks = self.blocks == 1 or place.together == Together.CLUSTER
        can_fill = whole_block and in_all_blocks and not self.has_returned
        weights: dict[Callable[[Place], Body], float] = {
            self.load: 6,
            self.store: 6,
            self.remote: 4 * (self.blocks > 1),
            self.copy: 3 * self.has_async,
            self.bulk_store: 1 * (self.has_async and seldom),
            self.bulk_load: 1 * (self.has_async and seldom),
            self.hand_over: 8 * (self.has_signals and seldom),
            self.locked: 4 * (self.has_signals and seldom),
            self.branch: (6 if place.in_long_loop else 2.5) * nests,
            self.loop: 2.5 * (nests and place.loops < 2 and not place.in_long_loop),
            self.long_loop: 20 * (self.long_loops_left > 0 and whole_block and not place.loops),
            self.stage: 12 * (self.stages_left > 0 and can_fill),
            self.tiles: 20 * (self.stages_left > 1 and can_fill and not place.loops),
            self.roles: 5 * (nests and self.has_roles and whole_block),
            self.call: 1.5 * nests,
            self.early_return: 3 * (self.may_return and not place.depth),
        }
        self.statements_left -= 1
        made = self.random.choices(list(weights), list(weights.values()))[0](place)
        return (*made, *self.barrier_after(place))

    def joined(self, place: Place, first: Body, second: Body) -> Body:
        """A new buffer needs no barrier before it is filled, until it is packed onto an old one."""
        opens_stage = isinstance(second[0], Simple) and second[0].fills
        if opens_stage and first[-1:] == (Simple(place.barrier),) and self.random.random() < 0.5:
            return first[:-1] + second
        return first + second

    def nested(self, place: Place) -> Body:
        inner = replace(place, depth=place.depth + 1)
        most = 1 if place.together == Together.NONE and self.care == 1 else 3
        body: Body = ()
        for _ in range(self.random.randint(1, most)):
            body = self.joined(inner, body, self.statement(inner))
        return body

    def kernel(self) -> Kernel:
        live = tuple(range(len(self.buffers)))
        in_cluster = self.blocks > 1
        top = (
            Place(Together.CLUSTER, "cluster_sync();", live)
            if in_cluster
            else Place(Together.BLOCK, "__syncthreads();", live)
        )
        body: Body = (*map(self.fill, live), Simple(top.barrier))
        while self.statements_left > 0:
            body = self.joined(top, body, self.statement(top))
        if self.has_stages and not self.has_returned and self.random.random() < 0.7:
            body = self.joined(top, body, self.stage(top))
        # Without a last read, a buffer dies at whichever statement happens to use it last.
        read_last = [buffer for buffer in live if not self.has_stages or self.random.random() < 0.2]
        body += tuple(map(self.last_read, read_last))
        assert fills_before_use(body)
        return Kernel(
            self.block.shapes,
            self.block.numbering,
            self.block.attribute,
            self.blocks,
            tuple(self.buffers),
            self.random.random() < 0.75,
            body,
        )


def generate(seed: int) -> Kernel:
    return Generator(seed).kernel()
