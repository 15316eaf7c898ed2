"""Every form of instruction that is compared with a real GPU.

A form is a line or a few of PTX. Its inputs are h0, r1, l2, p3 and so on: 16, 32 or 64 bits or a
predicate, each from the thread's input of that number. Its outputs are H0, R1, L2, P3. IN and OUT
are the thread's inputs and outputs, WARP_IN and WARP_OUT its warp's, and SHARED is 16 bytes of
shared memory that hold its first two inputs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

INTEGERS = ["u16", "s16", "u32", "s32", "u64", "s64"]
ROUNDINGS = ["rn", "rz", "rm", "rp"]


@dataclass(frozen=True)
class Form:
    ptx: str
    inputs: str = "integers"  # These two are named as in instruction_table.h.
    outputs: str = "integers"
    is_approximate: bool = False


def reg(kind: str, number: int | None = None) -> str:
    """An input of this type, or without a number the output."""
    letter = "p" if kind == "pred" else "l" if "64" in kind else "r"
    letter = "h" if kind[1:] in ("8", "16", "f16") else letter
    return f"{letter.upper()}0" if number is None else f"{letter}{number}"


def simple(opcode: str, result: str, *operands: str) -> str:
    return f"{opcode} {', '.join([reg(result), *map(reg, operands, range(9))])};"


def regs(letter: str, first: int, count: int) -> str:
    return "{" + ", ".join(f"{letter}{first + i}" for i in range(count)) + "}"


def integers() -> Iterator[str]:
    for t in INTEGERS:
        for name in ("add", "sub", "mul.lo", "mul.hi", "min", "max"):
            yield simple(f"{name}.{t}", t, t, t)
        for name in ("mad.lo", "mad.hi", "sad"):
            yield simple(f"{name}.{t}", t, t, t, t)
        # Dividing by zero, and the least number by -1, has no defined result.
        safe = f"setp.eq.{t} q, {reg(t, 1)}, 0; setp.eq.or.{t} q, {reg(t, 1)}, -1, q; "
        for name in ("div", "rem"):
            yield f"{safe}@q mov.{t} {reg(t, 1)}, 3; " + simple(f"{name}.{t}", t, t, t)
        if "64" not in t:
            wide = f"{t[0]}{2 * int(t[1:])}"
            yield simple(f"mul.wide.{t}", wide, t, t)
            yield simple(f"mad.wide.{t}", wide, t, t, wide)
        if t[0] == "s":
            yield from (simple(f"{name}.{t}", t, t) for name in ("abs", "neg"))
    yield from (simple(f"{name}.sat.s32", "s32", "s32", "s32") for name in ("add", "sub"))
    for t, half in product(["u32", "s32"], ["lo", "hi"]):
        yield simple(f"mul24.{half}.{t}", t, t, t)
        yield simple(f"mad24.{half}.{t}", t, t, t, t)
    for a, b in product(["u32", "s32"], repeat=2):
        for name in ("dp4a", "dp2a.lo", "dp2a.hi"):
            yield simple(f"{name}.{a}.{b}", a, a, a, a)
    for (t, (x, y)), name in product(
        {"u32": ("r", "R"), "u64": ("l", "L")}.items(), ["add", "sub"]
    ):
        yield (
            f"{name}.cc.{t} {y}0, {x}0, {x}1; {name}c.cc.{t} {y}1, {x}2, {x}3; "
            f"{name}c.{t} {y}2, {x}4, {x}5;"
        )
    yield (
        "mad.lo.cc.u32 R0, r0, r1, r2; madc.hi.cc.u32 R1, r0, r1, r3; madc.lo.u32 R2, r4, r5, r6;"
    )


def bits() -> Iterator[str]:
    for t in ("b16", "b32", "b64", "pred"):
        yield from (simple(f"{name}.{t}", t, t, t) for name in ("and", "or", "xor"))
        yield from (simple(f"{name}.{t}", t, t) for name in ("not", "mov"))
    for name, t in [*product(["shl"], ["b16", "b32", "b64"]), *product(["shr"], INTEGERS)]:
        yield simple(f"{name}.{t}", t, t, "u32")
        yield f"{name}.{t} {reg(t)}, {reg(t, 0)}, 5;"
    for side, mode in product("lr", ["wrap", "clamp"]):
        yield simple(f"shf.{side}.{mode}.b32", "b32", "b32", "b32", "b32")
    # A field's start and length are defined up to 255.
    for t in ("b32", "b64"):
        yield from (simple(f"{name}.{t}", "u32", t) for name in ("popc", "clz"))
        yield simple(f"brev.{t}", t, t)
        yield "and.b32 r2, r2, 255; and.b32 r3, r3, 255; " + simple(
            f"bfi.{t}", t, t, t, "u32", "u32"
        )
    for t in INTEGERS[2:]:
        yield from (simple(f"{name}.{t}", "u32", t) for name in ("bfind", "bfind.shiftamt"))
        yield "and.b32 r1, r1, 255; and.b32 r2, r2, 255; " + simple(f"bfe.{t}", t, t, "u32", "u32")
    for mode, name in product(["wrap", "clamp"], ["bmsk.{}.b32", "szext.{}.u32", "szext.{}.s32"]):
        yield simple(name.format(mode), "u32", "u32", "u32")
    for mode in ("", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"):
        yield simple(f"prmt.b32{mode}", "u32", "u32", "u32", "u32")
    yield from (f"lop3.b32 R0, r0, r1, r2, {table};" for table in (0x80, 0x96, 0xE8, 0x1B))
    yield "and.b32 r1, r1, 31; rem.s32 r2, r2, 9; fns.b32 R0, r0, r1, r2;"
    yield "mov.b64 {R0, R1}, l0; mov.b32 {H2, H3}, r1; mov.b64 {H4, H5, _, H6}, l2;"
    yield "mov.b64 L0, {r0, r1}; mov.b32 R1, {h2, h3}; mov.b64 L2, {h4, h5, h6, h7};"


def video() -> Iterator[str]:
    names = ["vadd", "vsub", "vabsdiff", "vmin", "vmax", "vavrg"]
    for name, parts, t, extra in product(names, "24", ["u32", "s32"], ["", ".sat", ".add"]):
        yield simple(f"{name}{parts}.{t}.{t}.{t}{extra}", t, t, t, t)
    for name, t in product(names[:5], ["u32", "s32"]):
        yield simple(f"{name}.{t}.{t}.{t}", t, t, t)
        yield simple(f"{name}.{t}.{t}.{t}.add", t, t, t, t)
    for name, mode in product(["vshl", "vshr"], ["clamp", "wrap"]):
        yield simple(f"{name}.u32.u32.u32.{mode}.add", "u32", "u32", "u32", "u32")


def comparisons() -> Iterator[Form]:
    ordered = ["eq", "ne", "lt", "le", "gt", "ge"]
    for t, test in [*product(INTEGERS, ordered), *product(["u32"], ["lo", "ls", "hi", "hs"])]:
        yield Form(simple(f"setp.{test}.{t}", "pred", t, t))
    for t in ("f16", "f32", "f64"):
        for test in [*ordered, *(f"{each}u" for each in ordered), "num", "nan"]:
            yield Form(simple(f"setp.{test}.{t}", "pred", t, t), t)
    yield Form(simple("setp.lt.ftz.f32", "pred", "f32", "f32"), "f32")
    yield from (Form(f"setp.lt.{how}.s32 P0|P1, r0, r1, !p2;") for how in ("and", "or", "xor"))
    yield from (Form(simple(f"set.le.{t}.s32", t, "s32", "s32")) for t in ("u32", "f32"))
    yield from (Form(simple(f"selp.{t}", t, t, t, "pred")) for t in ("b16", "b32", "b64"))
    yield from (Form(simple(f"slct.b32.{t}", t, t, t, t), "f32") for t in ("s32", "f32"))
    kinds = ["finite", "infinite", "number", "notanumber", "normal", "subnormal"]
    for t, kind in product(["f32", "f64"], kinds):
        yield Form(simple(f"testp.{kind}.{t}", "pred", t), t)


def floats() -> Iterator[Form]:
    def form(opcode: str, t: str, operands: int, is_approximate: bool = False) -> Form:
        kind = t.removesuffix("x2")
        inputs = "moderate" if is_approximate else kind
        return Form(simple(f"{opcode}.{t}", t, *[t] * operands), inputs, kind, is_approximate)

    exact = {"add": 2, "sub": 2, "mul": 2, "div": 2, "fma": 3, "rcp": 1, "sqrt": 1}
    for name, operands in exact.items():
        for t, rounding in product(["f32", "f64"], ROUNDINGS):
            yield form(f"{name}.{rounding}", t, operands)
        yield form(f"{name}.rn.ftz", "f32", operands)
    yield from (form("add.rn.sat", "f32", 2), form("mad.rn", "f32", 3), form("min.NaN", "f32", 2))
    for t in ("f16", "f16x2", "bf16", "bf16x2", "f32", "f64"):
        yield from (form("min", t, 2), form("max", t, 2), form("neg", t, 1), form("abs", t, 1))
        if "16" in t:
            yield from (form("fma.rn", t, 3), form("fma.rn.relu", t, 3))
        if t.startswith("f16"):
            yield from (form(name, t, 2) for name in ("add.rn", "sub.rn", "mul.rn", "add.rn.ftz"))
    yield from (form("copysign", t, 2) for t in ("f32", "f64"))
    for name in ("rcp", "sqrt", "rsqrt", "sin", "cos", "tanh", "lg2", "ex2"):
        yield form(f"{name}.approx", "f32", 1, True)
    yield from (form(name, "f32", 2, True) for name in ("div.approx", "div.full"))


def conversions() -> Iterator[Form]:
    sizes = ["u8", "s8", *INTEGERS]
    for to, source in product(sizes, repeat=2):
        yield Form(simple(f"cvt.{to}.{source}", to, source))
    for to, source in product(sizes[:6], ["u64", "s64"]):
        yield Form(simple(f"cvt.sat.{to}.{source}", to, source))
    yield Form("cvt.s8.s32 R0, r0; cvt.s32.s16 R1, r1; cvt.u16.u64 L2, l2;")
    for real, rounding in product(["f16", "f32", "f64"], ROUNDINGS):
        for t in INTEGERS[1:]:
            yield Form(simple(f"cvt.{rounding}.{real}.{t}", real, t), "integers", real)
            yield Form(simple(f"cvt.{rounding}i.{t}.{real}", t, real), real)
        yield Form(simple(f"cvt.{rounding}i.{real}.{real}", real, real), real, real)
    narrowing = [("f16", "f32"), ("f16", "f64"), ("f32", "f64")]
    for (to, source), rounding in product(narrowing, ROUNDINGS):
        yield Form(simple(f"cvt.{rounding}.{to}.{source}", to, source), source, to)
    for source, to in [*narrowing, ("bf16", "f32")]:
        yield Form(simple(f"cvt.{to}.{source}", to, source), source, to)
    for rounding in ("rn", "rz"):
        yield Form(simple(f"cvt.{rounding}.bf16.f32", "bf16", "f32"), "f32", "bf16")
        for t in ("f16", "bf16"):
            yield Form(f"cvt.{rounding}.{t}x2.f32 R0, r0, r1;", "f32", t)
    for opcode in ("cvt.sat.f32.f32", "cvt.ftz.f32.f32", "cvt.rna.tf32.f32"):
        yield Form(f"{opcode} R0, r0;", "f32", "f32")


def memory() -> Iterator[Form]:
    for t in ("u8", "s8", "u16", "s16", "u32", "s32"):
        yield Form(f"ld.global.{t} R0, [IN+4]; ld.shared.{t} L1, [SHARED+8]; ld.{t} R2, [IN];")
        yield Form(f"st.shared.{t} [SHARED+4], r2; ld.shared.v2.u64 {{L0, L1}}, [SHARED];")
    yield Form(
        "ld.global.nc.v4.u8 {H0, H1, H2, H3}, [IN]; st.global.v4.u32 [OUT+32], {r0, r1, r2, 7};"
    )
    yield Form(
        "ld.acquire.gpu.u64 L0, [IN]; st.release.gpu.u32 [OUT+8], r1; fence.sc.gpu; membar.cta;"
    )
    yield Form(
        "cvt.u64.u32 l1, SHARED; cvta.shared.u64 l1, l1; ld.volatile.u32 R0, [l1]; "
        "isspacep.shared P1, l1; isspacep.global P2, l1; isspacep.global P3, IN; "
        "prefetch.global.L2 [IN]; ldu.global.u32 R4, [WARP_IN]; nanosleep.u32 1;"
    )
    operations = [*product(["add", "min", "max"], ["u32", "s32", "u64"]), ("min", "s64")]
    operations += [*product(["and", "or", "xor", "exch", "cas"], ["b32", "b64"]), ("cas", "b16")]
    operations += [("inc", "u32"), ("dec", "u32"), ("add", "f32"), ("add", "f64")]
    operations += [("add.noftz", "f16"), ("add.noftz", "f16x2")]
    for (name, t), space in product(operations, ["global", "shared"]):
        place, whole = (
            "[OUT+8]" if space == "global" else "[SHARED]",
            f"b{16 << 'hrl'.index(reg(t, 0)[0])}",
        )
        operands = ", ".join(reg(t, i) for i in range(1, 3 if name == "cas" else 2))
        kind = t[:3] if t[0] == "f" else "integers"
        ptx = f"st.{space}.{whole} {place}, {reg(t, 0)}; "
        ptx += f"atom.{space}.{name}.{t} {reg(t)}, {place}, {operands}; "
        yield Form(f"{ptx}ld.{space}.{whole} {reg(t)[0]}2, {place};", kind, kind)
    yield Form("red.global.add.u32 [WARP_OUT+8], r0; red.global.xor.b64 [WARP_OUT+16], l1;")
    for copy in ("ca 4", "ca 8", "cg 16", "cg 16, 5", "ca 8, 0", "cg 16, p0"):
        yield Form(
            f"cp.async.{copy[:2]}.shared.global [SHARED], [IN+16], {copy[3:]}; "
            "cp.async.commit_group; cp.async.wait_group 0; ld.shared.v2.u64 {L0, L1}, [SHARED];"
        )
    yield Form(
        "mbarrier.init.shared.b64 [SHARED], 2; mbarrier.arrive.shared.b64 l0, [SHARED]; "
        "mbarrier.test_wait.shared.b64 P0, [SHARED], l0; "
        "mbarrier.arrive_drop.shared.b64 _, [SHARED]; "
        "mbarrier.test_wait.shared.b64 P1, [SHARED], l0; mbarrier.arrive.shared.b64 l0, [SHARED]; "
        "mbarrier.test_wait.parity.shared.b64 P2, [SHARED], 1; mbarrier.inval.shared.b64 [SHARED];"
    )


def warps() -> Iterator[str]:
    for mode, bounds in product(["up", "down", "bfly", "idx"], [0, 0x1F, 0x1800, 0x181F, "r2"]):
        yield f"shfl.sync.{mode}.b32 R0|P1, r0, r1, {bounds}, -1;"
    for mask in ("-1", "r9"):  # All lanes, and then groups of them.
        groups = "and.b32 r9, r8, 3; match.any.sync.b32 r9, r9, -1; " * (mask == "r9")
        votes = [f"vote.sync.{mode}.pred P0, p0" for mode in ("all", "any", "uni")]
        calls = [*votes, "vote.sync.ballot.b32 R0, !p0", "match.any.sync.b64 R0, l0"]
        calls += ["and.b32 r0, r0, 1; match.all.sync.b32 R0|P1, r0"]
        calls += [f"redux.sync.{name}.b32 R0, r0" for name in ("and", "or", "xor")]
        calls += [
            f"redux.sync.{n}.{t} R0, r0" for n in ("add", "min", "max") for t in ("u32", "s32")
        ]
        yield from (f"{groups}{call}, {mask};" for call in calls)
    yield "bar.red.popc.u32 R0, 0, p0; bar.red.and.pred P1, 0, p1; barrier.red.or.pred P2, 1, !p2;"
    yield "bar.warp.sync -1; activemask.b32 R0; bar.sync 0; barrier.sync 1, 128;"
    names = ["tid.x", "ntid.x", "ctaid.x", "nctaid.x", "tid.y", "nctaid.z", "laneid"]
    names += [f"lanemask_{kind}" for kind in ("eq", "lt", "le", "gt", "ge")]
    yield from (f"mov.u32 R0, %{name};" for name in names)
    yield "mov.b32 R0, 1; @p0 bra SKIP; mov.b32 R0, 2; SKIP: @p1 add.u32 R0, R0, 4;"
    yield (
        "TABLE: .branchtargets ONE, TWO; and.b32 r0, r0, 1; mov.b32 R0, 0; brx.idx r0, TABLE; "
        "ONE: add.u32 R0, R0, 5; TWO: add.u32 R0, R0, 7;"
    )


def matrices() -> Iterator[Form]:
    def mma(shape: str, types: str, counts: tuple[int, int, int], letter: str = "r") -> str:
        a, b, c = counts
        sums = regs(letter, a + b, c) if "s32" in types else "{" + ", ".join(["z"] * c) + "}"
        sums = regs(letter, a + b, c) if types.startswith(("f16", "f64")) else sums
        return (
            f"mov.b32 z, 0x40400000; mma.sync.aligned.{shape}.row.col.{types} "
            f"{regs(letter.upper(), 0, c)}, {regs(letter, 0, a)}, {regs(letter, a, b)}, {sums};"
        )

    shapes = {"m8n8k16": (1, 1, 2), "m16n8k16": (2, 1, 4), "m16n8k32": (4, 2, 4)}
    for (shape, counts), a, b in product(shapes.items(), ["s8", "u8"], ["s8", "u8"]):
        yield Form(mma(shape, f"s32.{a}.{b}.s32", counts))
    yield Form(mma("m16n8k32", "satfinite.s32.s8.s8.s32", shapes["m16n8k32"]))
    for shape, (of_a, of_b) in {"m16n8k8": (2, 1), "m16n8k16": (4, 2)}.items():
        yield Form(mma(shape, "f16.f16.f16.f16", (of_a, of_b, 2)), "whole_f16", "f16")
        for t in ("f16", "bf16"):
            yield Form(mma(shape, f"f32.{t}.{t}.f32", (of_a, of_b, 4)), f"whole_{t}", "f32")
    for shape, counts in {"m16n8k4": (2, 1, 4), "m16n8k8": (4, 2, 4)}.items():
        yield Form(mma(shape, "f32.tf32.tf32.f32", counts), "whole_f32", "f32")
    yield Form(mma("m8n8k4", "f64.f64.f64.f64", (1, 1, 2), "l"), "whole_f64", "f64")
    for count, turn in product([1, 2, 4], ["", ".trans"]):
        opcode = f"ldmatrix.sync.aligned.m8n8.x{count}{turn}.shared.b16"
        yield Form(f"{opcode} {regs('R', 0, count)}, [SHARED];")

    # Where wmma keeps an element is its own affair, so these go from memory to memory.
    shapes_8 = {"m16n16k16": (2, 2), "m32n8k16": (4, 1), "m8n32k16": (1, 4)}
    for (shape, sizes), t, order in product(shapes_8.items(), ["s8", "u8", "f16"], ["row", "col"]):
        of_a, of_b = (8, 8) if t == "f16" else sizes
        other, total = "col" if order == "row" else "row", "f32" if t == "f16" else "s32"
        types = "f32.f32" if t == "f16" else f"s32.{t}.{t}.s32"
        x, y, z = regs("x", 0, of_a), regs("x", 8, of_b), regs("x", 16, 8)
        yield Form(
            f"wmma.load.a.sync.aligned.{order}.{shape}.{t} {x}, [WARP_IN], 32; "
            f"wmma.load.b.sync.aligned.{other}.{shape}.{t} {y}, [WARP_IN+2048], 32; "
            f"wmma.load.c.sync.aligned.{order}.{shape}.{total} {z}, [WARP_OUT]; "
            f"wmma.mma.sync.aligned.{order}.{other}.{shape}.{types} {z}, {x}, {y}, {z}; "
            "bar.warp.sync -1; "
            f"wmma.store.d.sync.aligned.{other}.{shape}.{total} [WARP_OUT], {z};",
            "whole_f16" if t == "f16" else "integers",
        )


def all_forms() -> list[Form]:
    plain = map(Form, [*integers(), *bits(), *video(), *warps()])
    return [*plain, *comparisons(), *floats(), *conversions(), *memory(), *matrices()]
